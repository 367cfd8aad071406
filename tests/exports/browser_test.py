"""Drops a picture on exported pages in Chromium, and compares their results with onnxruntime's."""

import base64
import io
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from shader_hosts import Image, check_host

DROP = """<script>
const status_line = document.getElementById("status");
new MutationObserver(() => {
  if (status_line.textContent.startsWith("Working")) return;
  console.log(`RESULT ${document.getElementById("save").href} ${status_line.textContent}`);
}).observe(status_line, { childList: true });
const dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([new Uint8Array(%s)], "picture.png"));
document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
</script>"""


def show(page: Path, picture: Path, _size: tuple[int, int]) -> Image.Image:
    page.write_text(page.read_text() + DROP % list(picture.read_bytes()))
    command = "timeout 280 chromium --headless --no-sandbox --use-angle=swiftshader"
    command += " --enable-unsafe-swiftshader --enable-logging=stderr --no-first-run"
    command += " --disable-background-networking --disable-component-update"
    arguments = [*command.split(), f"--user-data-dir={page.parent / 'profile'}", page.as_uri()]
    with subprocess.Popen(
        arguments, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as browser:
        line = next((line for line in browser.stderr if "CONSOLE" in line), "no answer")
        os.killpg(browser.pid, signal.SIGKILL)
    result = re.search(r"RESULT data:image/png;base64,(\S+)", line)
    assert result, line
    return Image.open(io.BytesIO(base64.b64decode(result[1])))


if __name__ == "__main__":
    if not shutil.which("chromium"):
        print("skipping: chromium is missing")
        sys.exit(77)
    check_host(".html", show)
