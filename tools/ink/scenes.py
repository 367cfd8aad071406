"""Stand-ins for photographs of streets and rooms, of which Debian's packages have few.

Walls, windows and railings have the straight edges and even tones of print. What sets them apart
is their shading, and the photograph around them.
"""

import cv2
import numpy as np

from ink.material import Material
from ink.page import photograph
from ink.planes import Plane, Random, Shape, blur, colour, coordinates, floats, ramp


def joints(random: Random, shape: Shape) -> Plane:
    """The mortar of bricks or tiles, the frames of windows, or the gaps between slats."""
    y, x = coordinates(shape)
    y = y * (1 + random.uniform(-3e-4, 3e-4) * x) + random.uniform(0, 1) * random.grain(shape, 30)
    height = random.log_uniform(6, 110)
    length = height * random.pick([0.7, 1, 2.5, 3, 1000])
    width = max(height * random.log_uniform(0.04, 0.25), 1.3)
    rows = np.floor(y / height)
    x = x + rows * length * random.pick([0, 0.5])
    distance = np.minimum(y - rows * height, x - np.floor(x / length) * length)
    return ramp(floats(distance), width + 1, width)


def surface(random: Random, material: Material, shape: Shape) -> Plane:
    """A lit, painted surface, or a view of something else."""
    rgb = photograph(random, material, shape)
    if random.chance(0.7):
        paint = colour(random.uniform(0, 0.8) + random.tint(random.pick([0.05, 0.3])))
        rgb = floats(paint + random.log_uniform(0.08, 0.6) * (rgb - rgb.mean()))
    if random.chance(0.55):
        lines = joints(random, shape) if random.chance(0.7) else joints(random, shape[::-1]).T
        strength = ramp(random.clouds(shape, 25), -2.5, 1.5) * random.uniform(0.4, 1)
        rgb = rgb + lines * strength * (colour(random.uniform(-0.3, 1) + random.tint(0.08)) - rgb)
    light = 1 + random.uniform(0.08, 0.3) * random.grain(shape, 200)
    return floats(rgb * (light + random.uniform(0.01, 0.08) * random.clouds(shape, 12)))


def scene(random: Random, material: Material, shape: Shape) -> Plane:
    """Surfaces that hide parts of a photograph, and cast shadows on it."""
    rgb = photograph(random, material, shape)
    for _ in range(random.integer(2, 7)):
        size = tuple(max(int(side * random.log_uniform(0.12, 1)), min(side, 8)) for side in shape)
        top, left = (random.integer(0, shape[i] - size[i]) for i in (0, 1))
        outline = np.zeros(size, np.float32)
        skew = random.generator.random((4, 2)) * random.pick([0.02, 0.02, 0.3])
        corners = np.abs(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) - skew) * size[::-1]
        cv2.fillPoly(outline, [corners.astype(np.int32)], [1.0])
        part = rgb[:, top : top + size[0], left : left + size[1]]
        part *= 1 - random.uniform(0, 1) * blur(outline, 4)
        part += blur(outline, 0.8) * (surface(random, material, size) - part)
    return ramp(blur(rgb, random.uniform(0.4, 1.3)), 0, 1)
