"""Shows a picture through exported user shaders in mpv, and compares it with onnxruntime's."""

import shutil
import subprocess
import sys
from pathlib import Path

from shader_hosts import Image, check_host

SCREENSHOT = """mp.register_event('playback-restart', function()
  mp.commandv('screenshot-to-file', 'shot.png', 'window'); mp.command('quit') end)"""


def show(shader: Path, picture: Path, size: tuple[int, int]) -> Image.Image:
    """A window of the result's size shows it unscaled only if the shader gives that size."""
    (shader.parent / "shot.lua").write_text(SCREENSHOT)
    command = "timeout 280 xvfb-run -a mpv --no-config --msg-level=all=error --vo=gpu --gpu-sw=yes"
    command += " --gpu-context=x11egl --osc=no --osd-level=0 --dither=no --pause --script=shot.lua"
    arguments = [f"--geometry={size[0]}x{size[1]}", f"--glsl-shader={shader}", picture]
    subprocess.check_call([*command.split(), *arguments], cwd=shader.parent)
    return Image.open(shader.parent / "shot.png")


if __name__ == "__main__":
    if not (shutil.which("mpv") and shutil.which("xvfb-run")):
        print("skipping: mpv or xvfb-run is missing")
        sys.exit(77)
    check_host(".hook", show)
