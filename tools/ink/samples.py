"""Makes training samples: real and generated pages, damaged at random.

`python3 -m ink.samples MATERIAL OUT.png` draws some of them beside their truth.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ink import damage
from ink.colours import ink_colour, paper_colour
from ink.layout import Compositor
from ink.marks import Type
from ink.material import Bytes, Material
from ink.page import Page, change_ink, scanned_page
from ink.planes import Random, brightness, colour, floats, luma

# A sample has four bytes a pixel: red, green, blue, and the sum of these flags.
INK, PICTURE = 1, 2

# Kinds of damage, in order, each with its probability.
Harms = dict[Callable[..., None], float]


def harmed(random: Random, page: Page, harms: Harms) -> Page:
    for harm, probability in harms.items():
        if random.chance(probability):
            harm(random, page=page)
    return page


def age(random: Random, material: Material, page: Page) -> None:
    if brightness(page.rgb[:, ::8, ::8]) > 0.3 and random.chance(0.5):
        damage.show_through(random, material, page)
    if random.chance(0.15):
        damage.fade(random, page)
    for harm, probability in ((damage.stain, 0.3), (damage.stain, 0.1), (damage.texture, 0.4)):
        if random.chance(probability):
            harm(random, page)


def real_page(random: Random, material: Material) -> Page:
    page = scanned_page(random, material)
    if random.chance(0.32):
        change_ink(random, page)
    if random.chance(0.7):
        age(random, material, page)
    if random.chance(0.2):
        damage.shade(random, page)
    if random.chance(0.18):
        damage.surround(random, material, page)
    harmed(random, page, {damage.defocus: 0.15, damage.add_noise: 0.25, damage.enhance: 0.08})
    if page.depth > 0.4 and random.chance(0.015):
        page.rgb = floats(1 - page.rgb)
    return page


def generated_page(random: Random, material: Material) -> Page:
    sizes = random.weighted({(10, 24): 0.32, (20, 55): 0.41, (50, 150): 0.19, (150, 1300): 0.09})
    body = Type.draw(random, material, random.log_uniform(*sizes))
    paper = paper_colour(random, light=body.size > 250)
    page = Compositor(random, material, body, paper, ink_colour(random, paper)).mixed_blocks()
    if random.chance(0.45):
        damage.tilt(random, page)
    if random.chance(0.08):
        damage.threshold(random, page)
    if random.chance(0.6):
        age(random, material, page)
    if random.chance(0.3):
        damage.shade(random, page)
    if page.type_size < 120 and random.chance(0.2):
        damage.surround(random, material, page)
    scanner: Harms = {damage.defocus: 0.8, damage.add_noise: 0.7}
    scanner |= {damage.reduce_resolution: 0.12, damage.enhance: 0.3}
    return harmed(random, page, scanner)


def book_page(random: Random, material: Material) -> Page:
    """Running text in one small type, as an old book, a manuscript or a typescript has it."""
    script, most = random.weighted({("latin", 42): 0.7, ("arabic", 75): 0.3})
    body = Type.draw(random, material, random.log_uniform(most / 3.8, most), script)
    paper = paper_colour(random, light=True)
    black = colour(paper * random.uniform(0.05, 0.35))
    ink = black if random.chance(0.35) else ink_colour(random, paper)
    page = Compositor(random, material, body, paper, ink).running_text()
    harms: Harms = {
        partial(damage.show_through, material=material): 0.6,
        damage.fade: 0.3,
        damage.stain: 0.5,
        damage.texture: 0.3,
        damage.shade: 0.3,
        partial(damage.surround, material=material): 0.15,
        damage.defocus: 0.9,
        damage.add_noise: 0.7,
    }
    return harmed(random, page, harms)


def receipt_page(random: Random, material: Material) -> Page:
    """Thermal print that has faded, as an office scanner gives it."""
    body = Type.draw(random, material, random.log_uniform(16, 64), "latin")
    body = replace(
        body, sums=True, stretch=random.log_uniform(0.6, 1.1), leading=random.uniform(1.1, 2.2)
    )
    paper = colour(random.uniform(0.88, 1.05) + random.tint(0.008))
    ink = colour(paper * random.uniform(0.05, 0.65) + random.tint(0.02))
    page = Compositor(random, material, body, paper, ink).columns()
    harms: Harms = {
        damage.fade_columns: 0.75,
        damage.fade: 0.25,
        damage.tilt: 0.3,
        partial(damage.show_through, material=material): 0.1,
        damage.shade: 0.2,
        damage.defocus: 0.8,
        damage.add_noise: 0.7,
        damage.enhance: 0.7,
    }
    return harmed(random, page, harms)


def make_sample(random: Random, material: Material) -> Bytes:
    kinds = {real_page: 0.34, generated_page: 0.47, book_page: 0.12, receipt_page: 0.07}
    make_page = random.weighted(kinds)
    page, real = make_page(random, material), make_page is real_page
    planes = [luma(page.rgb)] * 3 if not page.needs_colour and random.chance(0.27) else page.rgb
    bgr = cv2.merge([cv2.convertScaleAbs(np.maximum(p, 0), alpha=255) for p in planes[::-1]])
    if random.chance(0.15 if real else 0.65):
        quality = random.integer(30 if page.contrast > 0.2 and page.type_size > 16 else 70, 95)
        encoded = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        bgr = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    flags = np.uint8(INK) * (page.ink > 0.5) + np.uint8(PICTURE) * (page.picture > 0.5)
    sample = np.asarray(cv2.merge([*cv2.split(bgr)[::-1], flags]), np.uint8)
    return np.rot90(sample, random.integer(1, 3)) if random.chance(0.04) else sample


def draw_samples(material: Path, output: Path, seed: int = 0) -> None:
    random, source = Random(seed), Material(material, [])
    palette = np.array([(255, 255, 255), (0, 0, 0), (150, 200, 255), (0, 0, 150)], np.uint8)
    samples = [make_sample(random, source) for _ in range(24)]
    pairs = [np.hstack([sample[..., :3], palette[sample[..., 3]]]) for sample in samples]
    Image.fromarray(np.vstack([np.hstack(pairs[i::6]) for i in range(6)])).save(output)


if __name__ == "__main__":
    draw_samples(Path(sys.argv[1]), Path(sys.argv[2]))
