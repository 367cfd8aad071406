#!/usr/bin/env python3
"""Draws docs/pictures/clean.jpg: the bundled page as a phone might see it, and what `clean` makes.

    tools/clean_picture.py [TEXELNET]

Needs numpy, pillow and pypdfium2.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageDraw, ImageFilter, ImageFont

ROOT = Path(__file__).parents[1]
WIDTH, HEIGHT = 2400, 3000
CORNERS = [(480, 300), (2080, 480), (2180, 2800), (170, 2620)]
PANEL = 760  # the height of each page in the picture
SEARCHED = "the"


def photograph() -> Image.Image:
    """The page in perspective on a wooden desk, in warm light and half in a shadow."""
    page = Image.open(ROOT / "assets/page.jpg").convert("RGB")
    sheet = [(0, 0), (page.width, 0), page.size, (0, page.height)]
    rows = []
    for (x, y), (u, v) in zip(CORNERS, sheet, strict=True):
        rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    view = np.linalg.solve(np.array(rows, float), np.ravel(sheet)).tolist()
    seen = page.convert("RGBA").transform(
        (WIDTH, HEIGHT), Image.Transform.PERSPECTIVE, view, Image.Resampling.BICUBIC
    )
    random = np.random.default_rng(1)
    grain = Image.fromarray(random.integers(170, 256, (300, 8), np.uint8)).resize(seen.size)
    desk = Image.fromarray((np.array(grain)[..., None] * [0.6, 0.42, 0.27]).astype(np.uint8))
    desk.paste(seen, mask=seen)
    shadow = Image.new("L", (WIDTH // 10, HEIGHT // 10), 255)
    ImageDraw.Draw(shadow).ellipse((110, 150, 330, 400), fill=165)
    light = np.array(shadow.filter(ImageFilter.GaussianBlur(14)).resize(seen.size)) / 255
    tones = np.array(desk) * light[..., None] * [0.97, 0.92, 0.82]
    tones += random.normal(0, 2.5, (HEIGHT, WIDTH, 1))
    return Image.fromarray(tones.clip(0, 255).astype(np.uint8))


def drawn(pdf: Path, searched: str | None) -> Image.Image:
    """The first page, with the word marked wherever a viewer finds it."""
    page = pypdfium2.PdfDocument(pdf.read_bytes())[0]
    scale = 3 * PANEL / page.get_height()
    image: Image.Image = page.render(scale=scale).to_pil()
    text = page.get_textpage()
    search = text.search(searched or "\0", match_whole_word=True)
    while found := search.get_next():
        text.count_rects(*found)
        left, bottom, right, top = (scale * side for side in text.get_rect(0))
        box = (left, image.height - top, right, image.height - bottom)
        ImageDraw.Draw(image, "RGBA").rectangle(box, fill=(255, 200, 0, 120))
    return image


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else ROOT / "build/texelnet"
    with tempfile.TemporaryDirectory() as name:
        photo = Path(name) / "photo.jpg"
        photograph().save(photo, quality=90)
        panels = [(Image.open(photo).convert("RGB"), "A photograph", photo.stat().st_size)]
        for mode, label, searched in [
            ("layers", f"clean, searched for “{SEARCHED}”", SEARCHED),
            ("mask", "clean --mode mask", None),
        ]:
            pdf = photo.with_name(f"{mode}.pdf")
            subprocess.run([program, "clean", photo, "-o", pdf, "--mode", mode], check=True)
            panels.append((drawn(pdf, searched), label, pdf.stat().st_size))

    gap = 24
    widths = [round(image.width * PANEL / image.height) for image, _, _ in panels]
    picture = Image.new("RGB", (sum(widths) + 4 * gap, PANEL + 4 * gap), "#e9e9ec")
    font = ImageFont.truetype("DejaVuSans.ttf", 25)
    left = gap
    for (image, label, size), width in zip(panels, widths, strict=True):
        picture.paste(image.resize((width, PANEL), Image.Resampling.LANCZOS), (left, gap))
        caption = f"{label}: {size / 1000:,.0f} kB"
        centre = (left + width / 2, PANEL + 2.5 * gap)
        ImageDraw.Draw(picture).text(centre, caption, "#202020", font, anchor="mm")
        left += width + gap
    picture.save(ROOT / "docs/pictures/clean.jpg", quality=82, optimize=True)


if __name__ == "__main__":
    main()
