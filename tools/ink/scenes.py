"""Stand-ins for photographs of streets and rooms, of which Debian's packages have few.

Walls, windows and railings have the straight edges and even tones of print. What sets them apart
is their shading, and the photograph around them.
"""

from dataclasses import replace

import cv2
import numpy as np

from ink import marks
from ink.material import Material
from ink.page import photograph
from ink.planes import Plane, Random, Shape, blur, colour, coordinates, dilate, floats, ramp


def masonry(random: Random, shape: Shape) -> Plane:
    """Bricks, tiles, panes or slats: the coverage of their joints, and a tone for each of them."""
    y, x = coordinates(shape)
    y = y * (1 + random.uniform(-3e-4, 3e-4) * x) + random.uniform(0, 1) * random.grain(shape, 30)
    height = random.log_uniform(6, 110 if random.chance(0.5) else 30)
    length = height * random.pick([0.3, 0.7, 1, 2.5, 3, 4, 1000])
    width = max(min(height, length) * random.log_uniform(0.04, 0.3), 1.3)
    rows = np.floor(y / height)
    x = x + rows * length * random.pick([0, 0.5])
    columns = np.floor(x / length)
    joints = ramp(floats(np.minimum(y - rows * height, x - columns * length)), width + 1, width)
    tones = random.grain((64, 64))[rows.astype(np.int32) % 64, columns.astype(np.int32) % 64]
    return np.stack([joints, tones])


def add_sign(random: Random, material: Material, rgb: Plane) -> None:
    """Raised letters, which catch the light on one side and cast a shadow on the other."""
    size = random.log_uniform(30, 150)
    style = marks.Type.draw(random, material, size)
    words = marks.line(random, replace(style, boldness=0.025), int(size * random.uniform(2, 9)))
    letters = np.zeros(rgb.shape[1:], np.float32)
    top, left = (random.integer(-size, side - size) for side in rgb.shape[1:])
    marks.paste(letters, words, top, left)
    depth = random.integer(2, 3 + size / 12), random.integer(-size / 20, size / 20)
    shadow = blur(np.roll(dilate(letters, 2), depth, (0, 1)), random.uniform(0.7, 4))
    rgb *= 1 - random.uniform(0.6, 1) * shadow
    relief = letters - blur(np.roll(letters, depth[0] // 2 + 1, 0), 1)
    paint = colour(random.uniform(0.1, 0.8) + random.tint(0.15))
    face = (
        paint * (1 + 0.2 * random.clouds(letters.shape, size)) + random.uniform(0.2, 0.6) * relief
    )
    rgb += letters * (face - rgb)


def surface(random: Random, material: Material, shape: Shape) -> Plane:
    """A lit, painted surface, or a view of something else."""
    rgb = photograph(random, material, shape)
    if random.chance(0.7):
        tone = random.uniform(0, 0.8) if random.chance(0.6) else random.uniform(0.08, 0.3)
        paint = colour(tone + random.tint(random.pick([0.05, 0.1, 0.3])))
        rgb = floats(paint + random.log_uniform(0.05, 0.6) * (rgb - rgb.mean()))
    if random.chance(0.6):
        upright = random.chance(0.8)
        pattern = masonry(random, shape if upright else shape[::-1])
        joints, tones = pattern if upright else pattern.swapaxes(1, 2)
        rgb = rgb * (1 + random.uniform(0, 0.3) * tones)
        strength = ramp(random.clouds(shape, 25), -2.5, 1.5) * random.uniform(0.4, 1)
        mortar = colour(rgb.mean() + random.uniform(-0.5, 0.6) + random.tint(0.05))
        rgb = floats(rgb + joints * strength * (mortar - rgb))
        # Letters on a plain surface would be too like print on a panel, which is ink.
        if random.chance(0.45):
            add_sign(random, material, rgb)
    light = 1 + random.uniform(0.08, 0.3) * random.grain(shape, 200)
    return floats(rgb * (light + random.uniform(0.01, 0.08) * random.clouds(shape, 12)))


def scene(random: Random, material: Material, shape: Shape) -> Plane:
    """Surfaces that hide parts of a photograph, and cast shadows on it."""
    rgb = (photograph if random.chance(0.5) else surface)(random, material, shape)
    for _ in range(random.integer(1, 6)):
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
