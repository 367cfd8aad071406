#!/usr/bin/env python3
"""Draws the README's picture: a simulated photograph of the bundled page, and what becomes of it.

Needs a build, numpy, Pillow and pdftoppm.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

ROOT = Path(__file__).resolve().parent.parent
SIZE = (2250, 3000)
CORNERS = [(390, 230), (2010, 390), (2060, 2830), (130, 2640)]
HEIGHT, MARGIN = 720, 16


def photograph(page: Image.Image) -> Image.Image:
    """The page lies askew on a desk, under a warm lamp."""
    own = [(0, 0), (page.width, 0), page.size, (0, page.height)]
    equations = []
    for (x, y), (u, v) in zip(CORNERS, own, strict=True):
        equations += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    terms = np.linalg.solve(equations, np.ravel(own)).tolist()
    seen = page.transform(
        SIZE, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BICUBIC, fillcolor=(96, 70, 48)
    )
    light = np.linspace(1, 0.8, SIZE[1])[:, None, None] * [1, 0.97, 0.9]
    noise = np.random.default_rng(0).normal(0, 2, (SIZE[1], SIZE[0], 1))
    return Image.fromarray((np.asarray(seen) * light + noise).clip(0, 255).astype(np.uint8))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        photograph(Image.open(ROOT / "assets/page.jpg").convert("RGB")).save(
            work / "photo.jpg", quality=90
        )
        panels = [("the photograph", work / "photo.jpg", Image.open(work / "photo.jpg"))]
        for title, mode in (("clean", "layers"), ("clean --mode whiten", "whiten")):
            pdf = work / f"{mode}.pdf"
            call = [f"{ROOT}/build/texelnet", "clean", "photo.jpg", "--mode", mode, "-o", pdf.name]
            subprocess.run(call, cwd=work, check=True)
            subprocess.run(["pdftoppm", "-singlefile", pdf.name, mode], cwd=work, check=True)
            panels.append((title, pdf, Image.open(work / f"{mode}.ppm")))
        sheet = Image.new("RGB", (3 * HEIGHT, HEIGHT + 4 * MARGIN), (235, 235, 235))
        font, x = ImageFont.truetype("DejaVuSans.ttf", 20), MARGIN
        for title, file, image in panels:
            small = ImageOps.contain(image, (HEIGHT, HEIGHT), Image.Resampling.LANCZOS)
            sheet.paste(small, (x, 3 * MARGIN))
            caption = f"{title}: {file.stat().st_size / 1000:,.0f} kB"
            ImageDraw.Draw(sheet).text((x, MARGIN), caption, "black", font)
            x += small.width + MARGIN
        sheet.crop((0, 0, x, sheet.height)).save(
            ROOT / "docs/pictures/before-after.jpg", quality=85
        )


if __name__ == "__main__":
    main()
