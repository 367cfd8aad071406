"""Scores a model on generated pages: Tesseract's errors, marked photographs, and regions.

Usage: ink_figures.py MODEL FOLDER...
Each folder comes from `make-pages --notes`; tools/score-ink makes them, and calls this.
It needs numpy, pillow, doxapy and rapidfuzz, and the program tesseract.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import doxapy
import numpy as np
from PIL import Image, ImageDraw
from rapidfuzz.distance import Levenshtein

TEXELNET = Path(__file__).parents[1] / "build/texelnet"
PARAGRAPH, PICTURE = 1, 2
READINGS = ("scan", "Sauvola", "mask", "grey")


def errors(truth: str, found: str) -> int:
    """Edits between words, each matched with its best partner, so reading order is left out."""
    known, seen = Counter(truth.split()), Counter(found.split())
    wanted, words = list((known - seen).elements()), list((seen - known).elements())
    pairs = sorted(
        (Levenshtein.normalized_distance(a, b), i, j)
        for i, a in enumerate(wanted)
        for j, b in enumerate(words)
    )
    total = 0
    for _, i, j in pairs:
        if wanted[i] and words[j]:
            total += Levenshtein.distance(wanted[i], words[j])
            wanted[i] = words[j] = ""
    return total + sum(map(len, wanted + words))


def read(image: Path, dpi: int) -> str:
    command = ["tesseract", str(image), "-", "--dpi", str(dpi)]
    single = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(command, capture_output=True, text=True, env=single, check=True).stdout


def sauvola(scan: Image.Image, dpi: int) -> Image.Image:
    grey = np.array(scan.convert("L"))
    mask = np.empty_like(grey)
    method = doxapy.Binarization(doxapy.Binarization.Algorithms.SAUVOLA)
    method.initialize(grey)
    method.to_binary(mask, {"window": dpi // 4 | 1, "k": 0.2})
    return Image.fromarray(mask)


def score_page(model: str, page: Path) -> Counter[str]:
    zones = np.array(Image.open(page.with_suffix(".zones")))
    truth = page.with_suffix(".txt").read_text()
    scan = Image.open(page)
    dpi = int(scan.info["dpi"][0])
    with tempfile.TemporaryDirectory() as name:
        files = {reading: Path(name, reading + ".png") for reading in READINGS} | {"scan": page}
        boxes = Path(name, "regions.json")
        extract = [str(TEXELNET), "extract", str(page), "-q", "-m", model, "-o"]
        subprocess.run([*extract, str(files["mask"]), "--regions", str(boxes)], check=True)
        subprocess.run([*extract, str(files["grey"]), "--grey"], check=True)
        sauvola(scan, dpi).save(files["Sauvola"])
        sums = Counter({key: errors(truth, read(file, dpi)) for key, file in files.items()})
        marked = ~np.array(Image.open(files["mask"]))
        outlines = Image.new("1", scan.size)
        for region in json.loads(boxes.read_text())["regions"]:
            ImageDraw.Draw(outlines).polygon([tuple(point) for point in region["polygon"]], fill=1)
    found, wanted, pictures = np.array(outlines), zones & PARAGRAPH > 0, zones & PICTURE > 0
    areas = {"found": found, "wanted": wanted, "both": found & wanted}
    areas |= {"pictures": pictures, "marked": marked & pictures}
    sums.update({key: int(area.sum()) for key, area in areas.items()})
    sums["letters"] = len("".join(truth.split()))
    return sums


def main() -> None:
    shares = [(key, "letters") for key in READINGS]
    shares += [("marked", "pictures"), ("both", "found"), ("both", "wanted")]
    print("| pages |", " | ".join(READINGS), "| photographs | precision | recall |")
    print("|---" * 8 + "|")
    for folder in map(Path, sys.argv[2:]):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            pages = pool.map(lambda page: score_page(sys.argv[1], page), folder.glob("*.jpg"))
            sums: Counter[str] = sum(pages, Counter())
        cells = [f"{100 * sums[a] / sums[b]:.2f}" if sums[b] else "" for a, b in shares]
        print(f"| {folder.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
