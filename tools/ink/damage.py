"""What age, handling, cameras and scanners do to a page. Each function changes the page."""

import math

import cv2
import numpy as np

from ink import marks
from ink.material import Material
from ink.page import SHAPE, SIDE, Page, darkness, paper_under, photograph, scanned_page
from ink.planes import (
    Plane,
    Random,
    blur,
    colour,
    coordinates,
    dilate,
    floats,
    luma,
    ramp,
    resize,
)


def darken(random: Random, page: Page, amount: Plane) -> None:
    """Takes a share of the light, and more of the blue, as stains and old ink do."""
    brown = 1 + max(random.uniform(-0.6, 1), 0) * floats([-0.3, 0.05, 0.45])[:, None, None]
    page.rgb *= np.maximum(1 - floats(brown + random.tint(0.02)) * amount, 0.04)


def distance_past_line(random: Random, offset: float, tilt: float) -> Plane:
    """The line lies `offset` pixels inside a side of the page; the distance grows outwards."""
    y, x = coordinates(SHAPE)
    angle = random.integer(0, 3) * math.pi / 2 + random.uniform(-tilt, tilt)
    half = SIDE / 2
    return floats((x - half) * math.cos(angle) + ((y - half) * math.sin(angle) - half + offset))


def show_through(random: Random, material: Material, page: Page) -> None:
    """Mirrored ink from the other side, which is paler and mostly softer than the page's own."""
    if page.type and page.type.size < 90 and random.chance(0.45):
        back, size = marks.text(random, SHAPE, page.type), page.type.size
    elif random.chance(0.45):
        source = scanned_page(random, material)
        back, size = darkness(source, paper_under(source)), 40.0
    else:
        size = min(page.type_size * random.pick([1, random.log_uniform(0.8, 2.2)]), 160)
        back = marks.text(random, SHAPE, marks.Type.draw(random, material, size))
    back = blur(np.ascontiguousarray(back[:, ::-1]), random.log_uniform(0.6, 2 + size / 20))
    back = ramp(back, 0, max(float(np.quantile(back[::4, ::4], 0.985)), 0.25))
    soaked = ramp(random.clouds(SHAPE, random.log_uniform(15, 250)), -1.5, 1)
    back *= 1 - random.uniform(0.1, 0.8) * (1 - soaked)
    back *= 1 + random.uniform(0, 0.22) * random.grain(SHAPE, random.log_uniform(1.5, 8))
    if random.chance(0.25):
        back *= ramp(random.grain(SHAPE, 300, 120), -0.5, 0.3)
    strength = min(page.depth, 2.5 * page.contrast) * random.uniform(0.12, 0.85)
    if page.ink.mean() < 0.004:
        strength = min(strength, random.uniform(0.1, 0.4))
    darken(random, page, strength * back)


def stain(random: Random, page: Page) -> None:
    """Water, which leaves a darker rim, or the small spots of mould and foxing."""
    spots = random.chance(0.35)
    wet = random.clouds(SHAPE, random.log_uniform(8, 40) if spots else random.log_uniform(60, 250))
    level = random.uniform(1.2, 2.2) if spots else random.uniform(-0.3, 1.3)
    softness = random.log_uniform(0.4 if spots else 0.04, 1.2)
    amount = ramp(wet, level, level + softness)
    if not spots and random.chance(0.5):
        amount *= 1 - random.uniform(0.2, 0.7) * ramp(wet, level + softness, level + softness + 0.5)
    darken(random, page, amount * random.uniform(0.08, 0.22 + 0.45 * page.depth))
    page.contrast *= 0.8


def fade(random: Random, page: Page) -> None:
    """Patches in which all marks have paled alike, the page's own and those from the other side."""
    worn = ramp(random.clouds(SHAPE, random.log_uniform(30, 250)), -0.7, 0.8)
    bleach(page, worn, random.uniform(0.4, 0.85))


def fade_columns(random: Random, page: Page) -> None:
    """A print head that is worn, or that pressed harder on one side of the paper."""
    heat = random.grain(SHAPE, random.log_uniform(15, 250), 250)
    if random.chance(0.6):
        heat = floats(0.4 * heat + (coordinates(SHAPE)[1] / SIDE - 0.5) * random.pick([4, -4]))
    bleach(page, ramp(heat, -0.3, 1), random.uniform(0.5, 0.88))


def bleach(page: Page, worn: Plane, strength: float) -> None:
    """Where `worn` is 1, the marks lose that share of their contrast, if they stay legible."""
    strength = min(strength, max(1 - 0.06 / page.contrast, 0))
    paper = colour(np.median(page.rgb[:, ::8, ::8], axis=(1, 2)))
    page.rgb += (strength * worn) * (paper - page.rgb)
    page.contrast *= 1 - 0.7 * strength


def texture(random: Random, page: Page) -> None:
    """The grain, fibres and laid lines of paper, and dust."""
    size = random.log_uniform(1.2, 9)
    field = random.clouds(SHAPE, 2 * size) + random.grain(SHAPE, size)
    if random.chance(0.3):
        lines = random.grain(SHAPE, size, size * random.uniform(4, 25))
        field = 0.6 * field + (lines if random.chance(0.5) else lines.T)
    amount = field * min(random.log_uniform(0.01, 0.07), 0.16 * page.contrast)
    if random.chance(0.3):
        dust = ramp(random.grain(SHAPE, random.uniform(1.2, 3)), random.uniform(2, 2.8), 3.5)
        amount += dust * page.depth * random.uniform(0.2, 0.6)
    if random.chance(0.2):
        fibres = marks.curves(random, SHAPE, 1)
        amount += blur(fibres, 0.9) * ramp(random.grain(SHAPE, 40), 0, 1) * 0.25 * page.contrast
    darken(random, page, floats(amount))


def shade(random: Random, page: Page) -> None:
    """Uneven light, the shadow of a hand or a phone, a fold, or the gutter of a book."""
    kind = random.pick(["light", "shadow", "fold"])
    past = distance_past_line(random, random.uniform(20, 600), 0.03 if kind == "fold" else 0.8)
    if kind == "light":
        amount = ramp(random.grain(SHAPE, 250), -1.5, 1.5)
    elif kind == "shadow":
        softness = random.log_uniform(2, 120)
        amount = ramp(past + random.uniform(0, 50) * random.grain(SHAPE, 200), -softness, softness)
    else:
        past = past + random.uniform(0, 2) * random.grain(SHAPE, 40)
        widths = [random.log_uniform(2.5, 50) for _ in range(2)]
        amount = floats(np.exp(-np.maximum(past / widths[0], -past / widths[1])))
        amount *= 0.8 + 0.15 * random.grain(SHAPE, 30)
    strength = random.uniform(0.1, 0.72)
    page.rgb *= 1 - colour(strength + random.tint(0.025)) * amount
    page.contrast *= 1 - 0.8 * strength


def surround(random: Random, material: Material, page: Page) -> None:
    """Past an edge of the sheet lie the edges of other sheets, and then a lid, a bed or a desk."""
    slant, sides = random.pick([0, 0.01, 0.03, 0.4]), random.pick([1, 1, 2, 3])
    offsets = [random.log_uniform(30, 520 - 80 * sides) for _ in range(sides)]
    past = floats(np.maximum.reduce([distance_past_line(random, o, slant) for o in offsets]))
    tone = random.uniform(-0.1, 0.25) if random.chance(0.75) else random.uniform(0.25, 1)
    beyond = colour(tone + random.tint(0.02))
    if random.chance(0.7):
        past = past + random.log_uniform(0.2, 8) * random.clouds(SHAPE, 90)
        beyond = beyond + random.uniform(0, 0.03) * random.clouds(SHAPE, 30)
    if random.chance(0.15):
        beyond = beyond + 0.4 * (photograph(random, material, SHAPE) - beyond)
    elif random.chance(0.2):
        wood = 1 + random.uniform(0.05, 0.2) * random.grain(SHAPE, random.log_uniform(2, 12), 150)
        beyond = colour((0.9, 0.6, 0.35)) * random.uniform(0.2, 0.9) * wood
    softness = random.log_uniform(0.5, 5)
    if random.chance(0.45):
        profile = random.grain((1, 1000), random.uniform(1.5, 7))[0]
        sheets = profile[np.clip(past, 0, 999).astype(np.int32)] * (
            0.8 + 0.4 * random.grain(SHAPE, 50)
        )
        paper = colour(np.median(page.rgb[:, ::8, ::8], axis=(1, 2)))
        leaves = paper * (random.uniform(0.55, 0.95) + random.uniform(0.05, 0.2) * sheets)
        width = random.uniform(5, 90)
        beyond = leaves + (beyond - leaves) * ramp(past, width - softness, width + softness)
    outside = ramp(past, -softness, softness)
    page.rgb += outside * (beyond - page.rgb)
    if random.chance(0.5):
        rim = np.exp(-np.abs(past) / random.log_uniform(1.5, 20)) * random.uniform(0.2, 0.75)
        darken(random, page, floats(rim * (0.8 + 0.2 * random.grain(SHAPE, 25))))
    page.ink *= outside < 0.5
    page.picture *= outside < 0.5


def tilt(random: Random, page: Page) -> None:
    angle = random.uniform(-2, 2) if random.chance(0.7) else random.uniform(-25, 25)
    zoom = abs(math.sin(math.radians(angle))) + math.cos(math.radians(angle))
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), angle, zoom)

    def turned(plane: Plane) -> Plane:
        return floats(cv2.warpAffine(plane, turn, SHAPE, borderMode=cv2.BORDER_REPLICATE))

    page.rgb = np.stack([turned(plane) for plane in page.rgb])
    page.ink, page.picture = turned(page.ink), turned(page.picture)


def defocus(random: Random, page: Page) -> None:
    most = min(0.5 + page.type_size / 24, 9)
    sigma = random.uniform(0.3, most if random.chance(0.4) else min(most, 1))
    page.rgb = blur(page.rgb, sigma)
    page.contrast *= 1 - 0.4 * sigma / most


def add_noise(random: Random, page: Page) -> None:
    deviation = min(random.log_uniform(0.003, 0.05), 0.16 * page.contrast)
    size = random.pick([1, 1, 1.6, 2.5])
    page.rgb += deviation * random.grain(SHAPE, size)
    if random.chance(0.4):
        page.rgb += 0.6 * deviation * np.stack([random.grain(SHAPE, size) for _ in range(3)])


def enhance(random: Random, page: Page) -> None:
    """Office scanners sharpen, and clip the paper to white and the print to black."""
    if random.chance(0.65):
        grey = luma(page.rgb)
        page.rgb += random.uniform(0.3, 2) * (grey - blur(grey, random.uniform(0.7, 2.5)))
    paper = float(np.quantile(luma(page.rgb[:, ::4, ::4]), 0.75))
    if paper > 0.55 and not page.needs_colour and random.chance(0.8):
        white = paper - page.contrast * random.uniform(-0.05, 0.25)
        page.rgb = ramp(page.rgb, random.uniform(0, 0.45) * white, white)


def threshold(random: Random, page: Page) -> None:
    """A scan of one bit, with dithered pictures. Its black pixels near the ink are the truth."""
    grey = luma(page.rgb)
    paper = float(np.median(grey))
    if paper < 0.6 or page.contrast < 0.4 or page.needs_colour:
        return
    dither = page.picture * random.grain(SHAPE, random.pick([1, 1.5, 2.5])) * 0.25
    black = floats(grey + dither < paper - page.contrast * random.uniform(0.3, 0.5))
    ink = floats(page.ink > 0.5)
    if (black * ink).sum() > 0.8 * ink.sum() and (
        black * (1 - dilate(ink, 1) - page.picture)
    ).max() < 1:
        page.rgb = np.stack([1 - black] * 3)
        page.ink = black * dilate(ink, 1)


def reduce_resolution(random: Random, page: Page) -> None:
    """The page was enlarged from fewer pixels."""
    side = int(SIDE / random.uniform(1, min(max(page.type_size / 16, 1.01), 8)))
    page.rgb = np.stack([resize(resize(plane, (side, side)), SHAPE) for plane in page.rgb])
