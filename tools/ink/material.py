"""The fonts, words, photographs and labelled scans that training pages are made from."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random as SeededChoices

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, features

Bytes = NDArray[np.uint8]

# A rendered line is LINE_HEIGHT ems high, and has its baseline BASELINE ems from its top.
LINE_HEIGHT, BASELINE = 2.25, 1.5
# For each size in pixels to the em at which lines are rendered, their length in ems.
LINE_LENGTHS = {24: 48, 64: 24, 200: 8}
# Each font has this many lines at each size. The first are prose, and the last are sums.
PROSE_LINES, ALL_LINES = 5, 8


@dataclass(frozen=True)
class Scan:
    rgb: Bytes
    ink: Bytes


def read_rgb(path: Path) -> Bytes:
    return np.asarray(Image.open(path).convert("RGB"))


def read_photograph(path: Path) -> Bytes:
    image = Image.open(path)
    image.thumbnail((1400, 1400))
    return np.asarray(image.convert("RGB"))


def read_scan(truth: Path) -> Scan:
    page = next(truth.parent.glob(truth.name.replace("_gt.png", ".*")))
    return Scan(read_rgb(page), np.asarray(cv2.bitwise_not(read_rgb(truth)[..., 0].copy())))


@cache
def read_words(path: Path) -> list[str]:
    return path.read_text().split()


@cache
def rendered_line(font: Path, em: int, number: int) -> Bytes:
    """A line of shaped text in the script of the font's folder, as coverage from 0 to 255."""
    choices, script = SeededChoices(f"{font.name} {em} {number}"), font.parent.name
    length = LINE_LENGTHS[em]
    words = read_words(font.parent / "words.txt")
    first = choices.randrange(len(words) - length)
    words = words[first : first + length]
    if number >= PROSE_LINES and script == "latin":
        fillers = [
            "{:.2f}",
            "{:.2f}",
            "   {:.0f}",
            "{:.0f} x",
            "----------",
            "****",
            "====",
            ":",
            ". . . .",
        ]
        sums = [choices.choice(fillers).format(choices.expovariate(0.01)) for _ in words]
        words = [choices.choice(pair).upper() for pair in zip(words, sums, strict=True)]
    text = " ".join(words)[: length if script == "chinese" else 3 * length]
    face = ImageFont.truetype(font, em)
    width = min(length * em, max(em, int(face.getlength(text))))
    image = Image.new("L", (width, int(LINE_HEIGHT * em)))
    ImageDraw.Draw(image).text((0, BASELINE * em), text, 255, face, anchor="ls")
    return np.asarray(image)


class Material:
    """Reads a folder as tools/train-ink lays it out. Scans named in `held_out` are left out."""

    def __init__(self, folder: Path, held_out: list[str]) -> None:
        if not features.check("raqm"):
            raise SystemExit("Pillow cannot shape Arabic script here; install libfribidi0.")
        self.fonts = {
            script.name: sorted(script.glob("*.[ot]t[fc]"))
            for script in (folder / "fonts").iterdir()
        }
        truths = sorted((folder / "scans").glob("*_gt.png"))
        truths = [path for path in truths if not any(part in path.name for part in held_out)]
        with ThreadPoolExecutor() as threads:
            photographs = sorted((folder / "photographs").iterdir())
            self.photographs = list(threads.map(read_photograph, photographs))
            self.scans = list(threads.map(read_scan, truths))
        # A contest's score is a mean over pages, so a large page counts little more than a small.
        self.scan_weights = {i: scan.ink.size**0.35 for i, scan in enumerate(self.scans)}
