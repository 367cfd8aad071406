"""Checks that each source of build/'s unity build also compiles alone, with its own includes.

    tools/check_syntax.py [CLANG [COMMITS]]

Clang is twice as fast at this as GCC. The standard headers that nearly every source gets through
src/core are precompiled, which halves the time again. All sources still take minutes, so with
COMMITS it checks only those that have changed in so many of the last commits, or since.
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


def changed_files(commits: str) -> set[Path]:
    names = []
    for command in (["log", "-n", commits, "--format="], ["diff", "HEAD"]):
        listing = ["git", "-C", str(BUILD.parent), *command, "--name-only"]
        names += subprocess.check_output(listing, text=True).splitlines()
    return {BUILD.parent / name for name in names}


def main() -> int:
    wanted = changed_files(sys.argv[2]) if len(sys.argv) > 2 else None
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
            for source in re.findall(r'#include "(.*)"', Path(unit["file"]).read_text()):
                if wanted is None or Path(source).resolve() in wanted:
                    calls.append(f'{start} "{source}"')
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = list(pool.map(lambda call: subprocess.call(call, shell=True), calls))
    print(f"{statuses.count(0)} of {len(statuses)} sources compile alone")
    return int(any(statuses) or (wanted is None and not statuses))


if __name__ == "__main__":
    sys.exit(main())
