"""Checks that cuda/ compiles for sm_75 with another toolkit, such as the oldest that we support.

    tools/check_old_cuda.py TOOLKIT

It takes the flags of build/. The one file that needs cuBLAS's headers is left out.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    toolkit = Path(sys.argv[1]).resolve()
    headers = next(toolkit.glob("targets/*/include"))
    calls = []
    for unit in json.loads((ROOT / "build/compile_commands.json").read_text()):
        source = Path(unit["file"])
        if ROOT / "cuda" not in source.parents or source.name == "cublas.cpp":
            continue
        own = rf"(?<= )(?:-D|(?:-I|-isystem ){re.escape(str(ROOT))})\S+"
        flags = " ".join(re.findall(own, unit["command"])).split()
        if source.suffix == ".cu":
            target = "90a" if "sm_90a" in unit["command"] else "75"
            compiler = [f"{toolkit}/bin/nvcc", "-ccbin=g++", "--extended-lambda", "-cubin"]
            compiler += [f"-gencode=arch=compute_{target},code=sm_{target}", "-o", os.devnull]
        else:
            compiler = ["g++", "-fsyntax-only"]
        calls.append([*compiler, "-std=c++20", "-w", f"-I{headers}", *flags, str(source)])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = list(pool.map(subprocess.call, calls))
    print(f"{statuses.count(0)} of {len(statuses)} sources compile with {toolkit.name}")
    return int(any(statuses) or not statuses)


if __name__ == "__main__":
    sys.exit(main())
