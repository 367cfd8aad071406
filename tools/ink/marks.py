"""What is printed or drawn on a page. Each function gives the coverage of a box, from 0 to 1."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from ink.material import (
    ALL_LINES,
    BASELINE,
    LINE_HEIGHT,
    LINE_LENGTHS,
    PROSE_LINES,
    Material,
    rendered_line,
)
from ink.planes import Plane, Random, Shape, blur, coordinates, dilate, floats, ramp, resize

SCRIPTS = {"latin": 0.6, "arabic": 0.22, "chinese": 0.1, "cyrillic": 0.04, "hangul": 0.04}


@dataclass(frozen=True)
class Type:
    font: Path
    size: float  # pixels to the em
    stretch: float
    leading: float  # ems from one baseline to the next
    boldness: float  # ems that strokes spread by
    sums: bool  # capitals and numbers, as on a receipt

    @staticmethod
    def draw(random: Random, material: Material, size: float, script: str | None = None) -> "Type":
        script = script or random.weighted(SCRIPTS)
        least = 10 if script in ("latin", "cyrillic") else 16
        return Type(
            random.pick(material.fonts[script]),
            max(size, least),
            random.log_uniform(0.65, 1.3) if random.chance(0.4) else 1,
            random.uniform(0.95, 1.5) if random.chance(0.75) else random.uniform(1.5, 3),
            random.log_uniform(0.006, 0.028) if random.chance(0.3) else 0,
            random.chance(0.25),
        )


def line(random: Random, style: Type, width: int) -> Plane:
    em = next((em for em in LINE_LENGTHS if em >= 1.3 * style.size), max(LINE_LENGTHS))
    numbers = (PROSE_LINES, ALL_LINES - 1) if style.sums else (0, PROSE_LINES - 1)
    whole = rendered_line(style.font, em, random.integer(*numbers))
    scale = style.size / em
    start = random.integer(0, whole.shape[1]) if random.chance(0.7) else 0
    columns = start + np.arange(int(width / scale / style.stretch) + 1)
    part = floats(whole.take(columns, axis=1, mode="wrap")) * (1 / 255)
    if style.boldness:
        part = ramp(blur(part, max(style.boldness * em, 0.4)), 0.05, 0.35)
    part = resize(part, (int(LINE_HEIGHT * style.size), width))
    return ramp(part, 0.5 - 0.5 / max(scale, 1), 0.5 + 0.5 / max(scale, 1))


def paste(target: Plane, part: Plane, top: int, left: int) -> None:
    part = part[max(-top, 0) :, max(-left, 0) :]
    window = target[max(top, 0) :, max(left, 0) :][: part.shape[0], : part.shape[1]]
    np.maximum(window, part[: window.shape[0], : window.shape[1]], out=window)


def text(random: Random, shape: Shape, style: Type) -> Plane:
    coverage = np.zeros(shape, np.float32)
    ragged = random.pick([0.1, 0.1, 0.3, 0.9])
    baseline = min(style.size * random.uniform(0.7, 1), shape[0] / 2 + 0.35 * style.size)
    while True:
        width = max(int(shape[1] * (random.uniform(0.1, 1) if random.chance(ragged) else 1)), 1)
        width = max(width, min(int(2 * style.size), shape[1]))
        left = random.pick([0, 0, (shape[1] - width) // 2, shape[1] - width])
        paste(coverage, line(random, style, width), int(baseline - BASELINE * style.size), left)
        baseline += style.size * style.leading * (2 if random.chance(0.08) else 1)
        if baseline > shape[0]:
            return coverage


def some_words(random: Random, coverage: Plane, size: float) -> Plane:
    """Is 1 on runs of whole words, which are from one word to a few lines long."""
    joined = cv2.dilate(np.asarray(coverage > 0.25, np.uint8), np.ones((1, int(size / 5) | 1)))
    _, numbers, _, centres = cv2.connectedComponentsWithStats(joined)
    x, y = np.nan_to_num(centres).astype(np.int32).T
    field = random.grain(coverage.shape, size * random.log_uniform(3, 30), 1.3 * size)
    chosen = field[y, x] > random.uniform(0, 1.2)
    chosen[0] = False
    return dilate(floats(chosen[numbers]), 1)


def dot_matrix(random: Random, shape: Shape, style: Type) -> Plane:
    """The print of a till: a coarse bitmap, whose dots may stand apart."""
    pitch = max(style.size / random.uniform(12, 24), 1)
    coarse = int(shape[0] / pitch) + 1, int(shape[1] / pitch) + 1
    bitmap = floats(text(random, coarse, replace(style, size=style.size / pitch)) > 0.35)
    if pitch > 2.5 and random.chance(0.6):
        dot = floats([[0, 0.6, 0.6, 0], [0.6, 1, 1, 0.6], [0.6, 1, 1, 0.6], [0, 0.3, 0.3, 0]])
        return ramp(resize(floats(np.kron(bitmap, dot)), shape), 0, 0.8)
    return resize(floats(np.kron(bitmap, np.ones((3, 3), np.float32))), shape, cv2.INTER_AREA)


def wobbled(random: Random, coverage: Plane, size: float) -> Plane:
    """Bends and slants type, as a hand does."""
    y, x = coordinates(coverage.shape)
    reach = size * random.uniform(0.01, 0.06)
    down, across = (reach * random.grain(coverage.shape, min(0.7 * size, 200)) for _ in range(2))
    across = across + x + random.uniform(-0.05, 0.25) * (y - len(y) / 2)
    return floats(cv2.remap(coverage, floats(across), floats(down + y), cv2.INTER_LINEAR))


def rule_width(random: Random, size: float) -> int:
    return max(round(size * random.log_uniform(0.03, 0.16)), 1)


def form(random: Random, shape: Shape, style: Type) -> Plane:
    """A table or a form: rules, words, and boxes to tick."""
    coverage = np.zeros(shape, np.float32)
    width, pitch = rule_width(random, style.size), int(style.size * random.uniform(1.3, 3))
    edges = sorted({0, shape[1] - width, *(random.integer(0, shape[1]) for _ in range(3))})
    dashes = np.arange(shape[1]) // (width * random.integer(1, 6)) % random.pick([1, 1, 2]) == 0
    filled, boxes = random.uniform(0.1, 0.9), random.pick([0, 0.4])
    for top in range(0, shape[0], pitch):
        coverage[top : top + width, dashes] = 1
        for left, right in zip(edges, edges[1:], strict=False):
            left, side = left + 3 * width, int(style.size * 0.85)
            if right - left > side and random.chance(boxes):
                corner = left, top + (pitch - side) // 2
                cv2.rectangle(coverage, (*corner, side, side), [1.0], random.pick([width, -1]))
            elif right - left > side and random.chance(filled):
                words = line(random, style, random.integer(side, right - left))
                paste(coverage, words, int(top + pitch / 2 + (0.35 - BASELINE) * style.size), left)
    if random.chance(0.6):
        for left in edges:
            coverage[:, max(left, 0) : left + width] = 1
    return coverage


def code(random: Random, shape: Shape, style: Type) -> Plane:
    """A bar code, or a matrix code with its three finder squares."""
    count = random.integer(21, 45)
    cells = floats(random.grain((count, count)) > 0)
    module = min(random.log_uniform(2.5, 20), max(min(shape) / count, 2.5))
    size = int(count * module), int(count * module)
    if random.chance(0.35):
        cells = floats(random.grain((1, 3 * count)) > 0)
        size = random.integer(20, 160), int(3 * count * random.log_uniform(1.8, 6))
    else:
        for corner in (cells, cells[::-1], cells[:, ::-1]):
            corner[:8, :8], corner[:7, :7], corner[1:6, 1:6], corner[2:5, 2:5] = 0, 1, 0, 1
    coverage = np.zeros(shape, np.float32)
    top, left = (random.integer(0, shape[i] - size[i]) for i in (0, 1))
    paste(
        coverage, resize(floats(np.kron(cells, np.ones((4, 4)))), size, cv2.INTER_AREA), top, left
    )
    return coverage


def bar_chart(random: Random, shape: Shape) -> Plane:
    coverage = np.zeros(shape, np.float32)
    bars = coverage if random.chance(0.7) else coverage.T[::-1]
    width = random.integer(10, 110)
    for left in range(0, bars.shape[1] - width, int(width * random.uniform(1.15, 2))):
        bars[random.integer(0, len(bars) - 4) :, left : left + width] = 1
    return coverage


def solids(random: Random, shape: Shape, style: Type) -> Plane:
    """Redaction bars, bar charts, discs and other filled shapes, alone or among words."""
    if random.chance(0.2):
        return bar_chart(random, shape)
    among_words = random.chance(0.3)
    coverage = text(random, shape, style) if among_words else np.zeros(shape, np.float32)
    for _ in range(random.integer(1, 3)):
        thickness = (
            style.size * 1.1
            if among_words
            else random.pick([random.log_uniform, random.uniform])(6, 320)
        )
        height = max(int(min(thickness, 0.75 * shape[0])), 1)
        width = max(int(min(height * random.log_uniform(1, 20), 0.95 * shape[1])), 1)
        if not among_words and random.chance(0.25):
            height, width = min(width, shape[0]), min(height, shape[1])
        top, left = random.integer(0, shape[0] - height), random.integer(0, shape[1] - width)
        if among_words or random.chance(0.65):
            coverage[top : top + height, left : left + width] = 1
        else:
            centre, radius = (left + width // 2, top + height // 2), min(width, height) // 2
            step = random.pick([5, 5, 60, 90, 120])
            corners = cv2.ellipse2Poly(
                centre, (radius, radius), random.integer(0, 90), 0, 360, step
            )
            cv2.fillPoly(coverage, [np.array(corners)], [1.0])
    return coverage


def curves(random: Random, shape: Shape, width: int, most: int = 7) -> Plane:
    canvas = np.zeros(shape, np.uint8)
    for _ in range(random.integer(1, most)):
        points = floats(random.generator.random((random.integer(2, 9), 2)) * shape[::-1])
        if random.chance(0.6):
            points = resize(points, (30 * len(points), 2))
        cv2.polylines(canvas, [(16 * points).astype(np.int32)], False, [255], width, cv2.LINE_AA, 4)
    return floats(canvas) * (1 / 255)


def drawing(random: Random, shape: Shape, style: Type) -> Plane:
    """Curves, straight lines and hatching, as in a signature, a diagram or an engraving."""
    width = rule_width(random, min(style.size, 60))
    coverage = curves(random, shape, width)
    if random.chance(0.3):
        y, x = coordinates(shape)
        phase = (y + random.uniform(-1, 1) * x + 6 * random.grain(shape, 70)) * (1.6 / (width + 1))
        hatching = ramp(floats(np.sin(phase)), 0, 0.7) * (random.grain(shape, 60) > 0.2)
        coverage = floats(np.maximum(coverage, hatching))
    return coverage


def stamp(random: Random, shape: Shape, style: Type) -> Plane:
    """Words in a round or square frame, set at an angle."""
    coverage = np.zeros(shape, np.float32)
    side, centre = min(shape), (shape[1] // 2, shape[0] // 2)
    words = text(random, (side // 2, int(0.7 * side)), style)
    paste(coverage, words, centre[1] - side // 4, centre[0] - int(0.35 * side))
    width = rule_width(random, style.size) + 1
    if random.chance(0.5):
        cv2.circle(coverage, centre, int(0.47 * side), [1.0], width)
    else:
        corner = centre[0] - int(0.39 * side), centre[1] - int(0.29 * side)
        cv2.rectangle(coverage, (*corner, int(0.78 * side), int(0.58 * side)), [1.0], width)
    turn = cv2.getRotationMatrix2D(centre, random.uniform(-40, 40), 1)
    return floats(cv2.warpAffine(coverage, turn, shape[::-1]))
