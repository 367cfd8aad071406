"""A training page with its truth, and pages cut from real scans and photographs."""

from dataclasses import dataclass

import cv2
import numpy as np

from ink.marks import Type
from ink.material import Bytes, Material
from ink.planes import Plane, Random, Shape, blur, colour, dilate, floats, luma, ramp, resize

SIDE = 704
SHAPE = (SIDE, SIDE)


@dataclass
class Page:
    """The fields from `depth` on bound the damage that leaves the page legible."""

    rgb: Plane
    ink: Plane  # the truth is where this exceeds one half
    picture: Plane
    depth: float  # the share of the paper's light that the main ink takes
    contrast: float  # of the faintest ink against its ground
    type_size: float  # of the smallest type, in pixels
    needs_colour: bool = False  # some ink differs from its ground by little but hue
    type: Type | None = None  # of a generated page's body, and so of its other side


def cut(
    random: Random, images: list[Bytes], shape: Shape, zoom: float, angle: float
) -> list[Plane]:
    """The same random part of each image, repeated where the images are too small."""
    extent = images[0].shape
    centre = [
        random.integer(min(side / zoom, whole) / 2, whole - side / zoom / 2)
        for side, whole in zip(shape[::-1], extent[1::-1], strict=True)
    ]
    oversampling = 2 if zoom < 0.8 else 1
    size = shape[1] * oversampling, shape[0] * oversampling
    transform = cv2.getRotationMatrix2D(centre, angle, zoom * oversampling)
    transform[:, 2] += np.array(size) // 2 - centre
    parts = []
    for image in images:
        method = cv2.INTER_NEAREST if zoom == 1 and angle == 0 else cv2.INTER_LINEAR
        part = cv2.warpAffine(image, transform, size, flags=method, borderMode=cv2.BORDER_WRAP)
        part = cv2.resize(part, shape[::-1], interpolation=cv2.INTER_AREA)
        planes = np.stack(cv2.split(part)) if part.ndim == 3 else part
        parts.append(floats(planes) * np.float32(1 / 255))
    return parts


def photograph(random: Random, material: Material, shape: Shape) -> Plane:
    source = random.pick(material.photographs)
    least = max(shape[0] / source.shape[0], shape[1] / source.shape[1], 0.3)
    zoom = least * random.log_uniform(1.05, 4)
    rgb = cut(random, [source], shape, zoom, 0)[0][:, :, :: random.pick([1, -1])]
    if random.chance(0.35):
        rgb = rgb[random.generator.permutation(3)]
    grey = random.pick([-0.7, 0, 0, 0.5, 1])
    rgb = ramp(rgb + grey * (luma(rgb) - rgb), 0, random.pick([1, 0.8]))
    toned = rgb ** random.log_uniform(0.5, 1.7)
    return floats(random.uniform(0, 0.1) + random.uniform(0.7, 1) * toned)


def paper_under(page: Page) -> Plane:
    """The page with its ink painted over in the colour of the paper nearby."""
    small = (SIDE // 4, SIDE // 4)
    clear = 1 - dilate(floats(page.ink > 0.3), 2)
    weight = blur(resize(clear, small), 2) + 1e-3
    planes = []
    for plane in page.rgb:
        sums = blur(resize(plane * clear, small), 2) + 1e-3 * float(plane.mean())
        planes.append(resize(floats(sums / weight), SHAPE, cv2.INTER_LINEAR))
    return floats(np.maximum(np.stack(planes), 0.04))


def scanned_page(random: Random, material: Material) -> Page:
    """Most keep their scale, because the truth follows rules for the pixels along an edge."""
    scan = material.scans[random.weighted(material.scan_weights)]
    zoom, angle = 1.0, 0.0
    if random.chance(0.35):
        zoom = random.log_uniform(0.5, 2) if random.chance(0.85) else random.uniform(2, 5)
        angle = random.uniform(-8, 8)
    rgb, ink = cut(random, [scan.rgb, scan.ink], SHAPE, zoom, angle)
    grey, marked = luma(rgb[:, ::2, ::2]), ink[::2, ::2] > 0.5
    paper = float(grey[~marked].mean()) + 0.01 if not marked.all() else 1
    contrast = max(paper - float(grey[marked].mean()), 0.03) if marked.sum() > 50 else 0.25
    depth = min(contrast / paper, 0.95)
    return Page(rgb, ink, np.zeros(SHAPE, np.float32), depth, 0.6 * contrast, 22 * zoom)


def darkness(page: Page, paper: Plane) -> Plane:
    """How much ink a scan has at each pixel, with 1 for its usual stroke."""
    shade = ramp(1 - luma(page.rgb) / luma(paper), 0, 1.3 * page.depth)
    return floats(1.3 * shade * blur(dilate(page.ink, 1), 0.8))


def change_ink(random: Random, page: Page) -> None:
    """Makes a part of a scan's ink paler, or gives it another colour."""
    paper = paper_under(page)
    where = ramp(random.grain(SHAPE, 240, random.log_uniform(40, 240)), -0.3, 0.3)
    if random.chance(0.3):
        where = np.ones_like(where)
    lost = colour(random.uniform(0.2, 0.7))
    if random.chance(0.5):
        lost = colour(
            random.pick([(0.85, 0.15, 0.1), (0.9, 0.45, 0.35), (0.1, 0.25, 0.8), (0.1, 0.6, 0.3)])
        )
    lost = lost * min(page.contrast / 0.15, 1)
    page.rgb += lost * (where * blur(dilate(page.ink, 2), 0.8)) * np.maximum(paper - page.rgb, 0)
    kept = 1 - float(lost.mean())
    page.contrast *= kept
    page.depth *= 1 - float(where.mean()) * (1 - kept)
