"""Checks that each source of build/'s unity build also compiles alone, with its own includes.

    tools/check_syntax.py [CLANG]

Clang is twice as fast at this as GCC. The standard headers that nearly every source gets through
src/core are precompiled, which halves the time again.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
COMMON = ["algorithm", "chrono", "filesystem", "functional", "memory", "span", "string", "vector"]


def main() -> int:
    clang = sys.argv[1] if len(sys.argv) > 1 else "clang"
    compiler = [clang, "--driver-mode=g++", "--no-default-config", "-std=c++20", "-fopenmp", "-w"]
    compiler.append("-DNDEBUG")
    header, precompiled = BUILD / "common.h", BUILD / "common.pch"
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON))
    subprocess.check_call(
        [*compiler, "-fpch-instantiate-templates", "-xc++-header", header, "-o", precompiled]
    )
    calls = []
    for unit in json.loads((BUILD / "compile_commands.json").read_text()):
        if unit["file"].endswith(".cxx") and "nanobind" not in unit["file"]:
            flags = " ".join(re.findall(r"(?<= )(?:-[DI]|-isystem )\S+", unit["command"]))
            start = f"{' '.join(compiler)} -include-pch '{precompiled}' -fsyntax-only {flags}"
            sources = re.findall(r'#include (".*")', Path(unit["file"]).read_text())
            calls += [f"{start} {source}" for source in sources]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = list(pool.map(lambda call: subprocess.call(call, shell=True), calls))
    print(f"{statuses.count(0)} of {len(statuses)} sources compile alone")
    return int(any(statuses) or not statuses)


if __name__ == "__main__":
    sys.exit(main())
