#!/usr/bin/env python3
"""Runs the benchmarks, and writes their tables and charts into docs/performance.md.

    tools/figures.py [SECTION...] [--texelnet build/texelnet]

With no section named, it writes all that belong to this machine's kind: those of the GPU if there
is one, else those of the CPU. The sections named peers-* need what tools/peers.py needs.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "performance.md"


def commands(texelnet: str) -> dict[str, list[str]]:
    def bench(name: str, *options: str) -> list[str]:
        return [texelnet, "bench", name, *options, "--plot", f"{ROOT}/docs/pictures/{name}.svg"]

    def peers(job: str, device: str) -> list[str]:
        script = f"{ROOT}/tools/peers.py"
        return [sys.executable, script, job, "--device", device, "--texelnet", texelnet]

    return {
        "extract": bench("extract"),
        "matmul": bench("matmul"),
        "widths": bench("widths"),
        "peers-extract": peers("extract", "cuda"),
        "peers-mlp": peers("mlp", "cuda"),
        "peers-cpu": peers("extract", "cpu"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*")
    parser.add_argument("--texelnet", default=f"{ROOT}/build/texelnet")
    arguments = parser.parse_args()
    known = commands(arguments.texelnet)
    has_gpu = shutil.which("nvidia-smi") is not None
    for section in arguments.sections or [name for name in known if ("cpu" in name) != has_gpu]:
        if section not in known:
            parser.error(f"the sections are {', '.join(known)}")
        print(section, flush=True)
        figures = subprocess.check_output(known[section], text=True).strip()
        before, _, after = re.split(rf"(?s)<!-- {section} -->(.*?)<!-- end -->", PAGE.read_text())
        draft = PAGE.with_suffix(".tmp")
        draft.write_text(f"{before}<!-- {section} -->\n{figures}\n<!-- end -->{after}")
        draft.replace(PAGE)


if __name__ == "__main__":
    main()
