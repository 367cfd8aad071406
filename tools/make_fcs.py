#!/usr/bin/env python3
"""Generates FCS files with known populations, for tests, benchmarks and the docs' pictures.

tools/make_fcs.py FOLDER [--files 6] [--cells 20000] [--markers 7]
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MARKERS = ["CD3", "CD4", "CD8", "CD19", "CD56", "CD14", "HLA-DR"]
POPULATIONS = [
    (0.35, {"CD3", "CD4"}),
    (0.25, {"CD3", "CD8"}),
    (0.15, {"CD19", "HLA-DR"}),
    (0.12, {"CD14", "HLA-DR"}),
    (0.1, {"CD56"}),
    (0.03, {"CD3", "CD56"}),
]


def write_fcs(path: Path, values: NDArray[np.float64], keywords: dict[str, str]) -> None:
    first, last = 65536, 65535 + 4 * values.size
    keywords = keywords | {"$MODE": "L", "$DATATYPE": "F", "$BYTEORD": "1,2,3,4", "$NEXTDATA": "0"}
    keywords |= {"$TOT": str(len(values)), "$PAR": str(values.shape[1])}
    keywords |= {"$BEGINDATA": str(first), "$ENDDATA": str(last)}
    text = "|" + "".join(f"{name}|{value}|" for name, value in keywords.items())
    offsets = [58, 57 + len(text), *((first, last) if last < 10**8 else (0, 0)), 0, 0]
    header = "FCS3.1    " + "".join(f"{offset:8}" for offset in offsets)
    path.write_bytes((header + text).ljust(first).encode() + values.astype("<f4").tobytes())


def make_sample(
    path: Path, cells: int, seed: int, markers: int = len(MARKERS), backwards: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Returns each cell's population, and its markers without their spillover."""
    random = np.random.default_rng(seed)
    names = MARKERS + [f"M{number + 1}" for number in range(len(MARKERS), markers)]
    shares = random.dirichlet([100 * share for share, _ in POPULATIONS])
    populations = random.choice(len(POPULATIONS), cells, p=shares)
    brightness = np.array([[8000 * (name in lit) for name in names] for _, lit in POPULATIONS])
    dyes = brightness[populations] * random.lognormal(0, 0.4, (cells, markers))
    dyes += random.normal(0, 60, dyes.shape)
    spillover = np.eye(markers) + 0.15 * np.eye(markers, k=1) + 0.03 * np.eye(markers, k=-1)
    values = np.column_stack([np.arange(cells), random.normal(9e4, 1e4, cells), dyes @ spillover])

    detectors = [f"FL{number + 1}-A" for number in range(markers)]
    keywords = {"$SPILLOVER": ",".join(map(str, [markers, *detectors, *spillover.flat]))}
    channels = [("Time", "Time"), ("FSC-A", "FSC-A"), *zip(detectors, names, strict=True)]
    order = slice(None, None, -1 if backwards else 1)
    for number, (channel, marker) in enumerate(channels[order], 1):
        described = {"N": channel, "S": marker, "B": "32", "E": "0,0", "R": "262144"}
        keywords |= {f"$P{number}{letter}": value for letter, value in described.items()}
    write_fcs(path, values[:, order], keywords)
    return populations, dyes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=6)
    parser.add_argument("--cells", type=int, default=20000, help="in each file")
    parser.add_argument("--markers", type=int, default=len(MARKERS))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, arguments.files + 1):
        path = arguments.folder / f"sample-{number}.fcs"
        make_sample(path, arguments.cells, number, arguments.markers)


if __name__ == "__main__":
    main()
