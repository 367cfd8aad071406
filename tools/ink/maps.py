"""Maps and diagrams. Their lines and labels are ink, and their fields of flat colour are not."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from ink import marks
from ink.marks import Type
from ink.planes import Plane, Random, Shape, colour, coordinates, dilate, floats

# For each pixel, the number of its field.
Fields = NDArray[np.uint8]
FIELD_COUNT = 5


def countries(random: Random, shape: Shape) -> Fields:
    """Field 0 is the sea and the lakes."""
    y, x = coordinates(shape)
    ragged = random.pick([0, 8, 25])
    y, x = (along + ragged * random.clouds(shape, 70) for along in (y, x))
    distances = [
        (y - random.uniform(0, shape[0])) ** 2 + (x - random.uniform(0, shape[1])) ** 2
        for _ in range(random.integer(1, 7))
    ]
    land = 1 + np.argmin(distances, axis=0) % (FIELD_COUNT - 1)
    height = random.clouds(shape, 250) + 0.35 * random.clouds(shape, random.log_uniform(15, 80))
    return np.asarray(land * (height > random.uniform(-1.2, 0.4)), np.uint8)


def shapes(random: Random, shape: Shape) -> Fields:
    """Boxes, ovals and slices of pies."""
    fields = np.zeros(shape, np.uint8)
    for _ in range(random.integer(2, 10)):
        y, x = (random.integer(0, side) for side in shape)
        down, across = (random.integer(14, side / 3) for side in shape)
        field = [random.integer(1, FIELD_COUNT - 1)]
        if random.chance(0.6):
            cv2.rectangle(fields, (x - across, y - down), (x + across, y + down), field, -1)
        else:
            arc = random.pick([360, random.uniform(40, 200)])
            cv2.ellipse(fields, (x, y), (across, down), random.uniform(0, 360), 0, arc, field, -1)
    return fields


def cells(random: Random, shape: Shape) -> Fields:
    """The tinted rows and cells of a table."""
    height, width = random.integer(22, 90), random.integer(70, 900)
    table = random.generator.integers(0, FIELD_COUNT, (64, 64), np.uint8)
    return table[np.arange(shape[0]) // height][:, np.arange(shape[1]) // width]


def painted(random: Random, fields: Fields) -> Plane:
    """The share of the paper's light that each field leaves. None is as dark as a solid shape."""
    strength = random.pick([0.1, 0.2, 0.3])
    tints = [colour(random.uniform(0.65, 1) + random.tint(strength)) for _ in range(FIELD_COUNT)]
    palette = np.maximum(np.concatenate(tints, axis=1)[..., 0], floats([[0.3], [0.5], [0.2]]))
    return floats(palette[:, fields])


def borders(fields: Fields) -> Plane:
    return floats(dilate(floats(fields), 1) > fields)


def rivers(random: Random, shape: Shape, width: int) -> Plane:
    y, x = coordinates(shape)
    down, across = (random.pick([0, 3]) * random.clouds(shape, 35) for _ in range(2))
    lines = marks.curves(random, shape, width, most=2)
    return floats(cv2.remap(lines, floats(x + across), floats(y + down), cv2.INTER_LINEAR))


def labels(random: Random, shape: Shape, style: Type) -> Plane:
    """Single words, scattered, and some of them at an angle."""
    coverage = np.zeros(shape, np.float32)
    slanted = random.pick([0, 0.3, 0.8])
    room = shape[0] * shape[1] / (style.size**2 * random.log_uniform(30, 200))
    for _ in range(min(int(room) + 1, 60)):
        length = int(style.size * random.uniform(2.3, 8))
        word = marks.line(random, replace(style, sums=random.chance(0.3)), length)
        if random.chance(slanted):
            turn = cv2.getRotationMatrix2D((length / 2, len(word) / 2), random.uniform(-90, 90), 1)
            turn[:, 2] += 0.1 * length, 0.6 * length - len(word) / 2
            word = floats(cv2.warpAffine(word, turn, (int(1.2 * length),) * 2))
        marks.paste(coverage, word, *(random.integer(-length / 2, side) for side in shape))
    return coverage
