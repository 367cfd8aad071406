#!/usr/bin/env python3
"""Makes a PDF of distinct A4 scans of 300 dpi, for `texelnet bench book`.

    tools/make_book.py SCANS BOOK.pdf [--pages 500] [--grey]

Each page is one of the JPEGs in the folder SCANS, tiled from a random corner, and stored as a JPEG
of quality 85. Needs pillow and img2pdf.
"""

import argparse
import io
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import img2pdf
from PIL import Image

WIDTH, HEIGHT = 2480, 3508


def make_page(scans: list[Path], mode: str, seed: int) -> bytes:
    scan = Image.open(scans[seed % len(scans)]).convert(mode)
    page, corner = Image.new(scan.mode, (WIDTH, HEIGHT)), random.Random(seed)
    left, top = corner.randrange(scan.width), corner.randrange(scan.height)
    for x in range(-left, WIDTH, scan.width):
        for y in range(-top, HEIGHT, scan.height):
            page.paste(scan, (x, y))
    file = io.BytesIO()
    page.save(file, "JPEG", quality=85, dpi=(300, 300))
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("book", type=Path)
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--grey", action="store_true")
    arguments = parser.parse_args()
    mode = "L" if arguments.grey else "RGB"
    scans = sorted(arguments.scans.glob("*.jpg"))
    with ProcessPoolExecutor() as workers:
        pages = workers.map(partial(make_page, scans, mode), range(arguments.pages))
    arguments.book.write_bytes(img2pdf.convert(list(pages), engine=img2pdf.Engine.internal))


if __name__ == "__main__":
    main()
