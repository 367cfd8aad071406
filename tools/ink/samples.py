"""Makes training samples: real and generated pages, damaged at random.

`python3 -m ink.samples MATERIAL OUT.png` draws some of them beside their truth.
"""

import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ink import damage
from ink.layout import Compositor
from ink.material import Bytes, Material
from ink.page import Page, change_ink, scanned_page
from ink.planes import Random, brightness, floats, luma

# A sample has four bytes a pixel: red, green, blue, and the sum of these flags.
INK, PICTURE = 1, 2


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
    for harm, probability in (
        (damage.defocus, 0.15),
        (damage.add_noise, 0.25),
        (damage.enhance, 0.08),
    ):
        if random.chance(probability):
            harm(random, page)
    if page.depth > 0.4 and random.chance(0.015):
        page.rgb = floats(1 - page.rgb)
    return page


def generated_page(random: Random, material: Material) -> Page:
    page = Compositor(random, material).compose()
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
    scanner = {damage.defocus: 0.8, damage.add_noise: 0.7}
    scanner |= {damage.reduce_resolution: 0.12, damage.enhance: 0.3}
    for harm, probability in scanner.items():
        if random.chance(probability):
            harm(random, page)
    return page


def book_page(random: Random, material: Material) -> Page:
    """Running text in one small type, as an old book or a typescript has it."""
    page = Compositor(random, material, plain=True).compose()
    harms = {
        partial(damage.show_through, material=material): 0.6,
        partial(damage.fade): 0.3,
        partial(damage.stain): 0.5,
        partial(damage.texture): 0.3,
        partial(damage.shade): 0.3,
        partial(damage.surround, material=material): 0.15,
        partial(damage.defocus): 0.9,
        partial(damage.add_noise): 0.7,
    }
    for harm, probability in harms.items():
        if random.chance(probability):
            harm(random, page=page)
    return page


def make_sample(random: Random, material: Material) -> Bytes:
    make_page = random.weighted({real_page: 0.38, generated_page: 0.5, book_page: 0.12})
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
