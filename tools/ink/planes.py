"""Random numbers, noise and filters for making training pages.

A plane is a float32 array of rows. A colour image is three planes, with the channel first.
"""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]
Shape = tuple[int, ...]
Item = TypeVar("Item")


def floats(values: object) -> Plane:
    return np.asarray(values, np.float32)


def colour(values: object) -> Plane:
    """One colour, shaped so that it combines with a colour image."""
    return floats(np.clip(np.broadcast_to(floats(values).ravel(), 3), 0, 1))[:, None, None]


def luma(rgb: Plane) -> Plane:
    return floats(0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2])


def brightness(rgb: Plane) -> float:
    return float(luma(rgb).mean())


def ramp(values: Plane, start: float, end: float) -> Plane:
    """Rises from 0 at `start` to 1 at `end`."""
    return floats(np.clip((values - start) * (1 / (end - start)), 0, 1))


def resize(plane: Plane, shape: Shape, method: int | None = None) -> Plane:
    if method is None:
        method = cv2.INTER_LINEAR if shape[0] < plane.shape[0] else cv2.INTER_CUBIC
        while len(plane) > 2 * max(shape[0], 1):
            plane = resize(plane, (len(plane) // 2, plane.shape[1] // 2), cv2.INTER_LINEAR)
    return floats(cv2.resize(plane, (max(shape[1], 1), max(shape[0], 1)), interpolation=method))


def blur(image: Plane, sigma: float) -> Plane:
    if image.ndim == 3:
        return np.stack([blur(plane, sigma) for plane in image])
    taps = 2 * math.ceil(2.5 * sigma) + 1
    return floats(cv2.GaussianBlur(image, (taps, taps), sigma))


def dilate(plane: Plane, radius: int) -> Plane:
    return floats(cv2.dilate(plane, np.ones((2 * radius + 1,) * 2, np.uint8)))


def coordinates(shape: Shape) -> tuple[Plane, Plane]:
    """A column of y and a row of x."""
    return floats(np.arange(shape[0]))[:, None], floats(np.arange(shape[1]))[None]


class Random:
    def __init__(self, *seed: int) -> None:
        self.generator = np.random.default_rng(seed)
        # Noise is cut from this plane, which is much faster than drawing it.
        self.noise = self.generator.standard_normal((1536, 1536), np.float32)

    def chance(self, probability: float) -> bool:
        return bool(self.generator.random() < probability)

    def uniform(self, least: float, most: float) -> float:
        return least + (most - least) * float(self.generator.random())

    def log_uniform(self, least: float, most: float) -> float:
        return math.exp(self.uniform(math.log(least), math.log(most)))

    def integer(self, least: float, most: float) -> int:
        """Both ends are included. If `most` is too small, the result is `least`."""
        return int(self.generator.integers(int(least), max(int(least), int(most)) + 1))

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.integer(0, len(items) - 1)]

    def weighted(self, weights: Mapping[Item, float]) -> Item:
        sums = np.cumsum(list(weights.values()))
        return list(weights)[int(np.searchsorted(sums, self.uniform(0, float(sums[-1]))))]

    def tint(self, deviation: float) -> Plane:
        return floats(self.generator.normal(0, deviation, (3, 1, 1)))

    def grain(self, shape: Shape, across: float = 1, down: float | None = None) -> Plane:
        """Noise with a deviation near 1, whose grains have the given size in pixels."""
        cells = math.ceil(shape[0] / (down or across)), math.ceil(shape[1] / across)
        top, left = (self.integer(0, len(self.noise) - count) for count in cells)
        noise = self.noise[top : top + cells[0], left : left + cells[1]]
        return noise if cells == shape else resize(noise, shape, cv2.INTER_CUBIC)

    def clouds(self, shape: Shape, size: float) -> Plane:
        """Patches with ragged outlines, with a deviation near 1."""
        size, roughness = min(size, 250), self.uniform(0.15, 0.55)
        middle, fine = (self.grain(shape, max(size / part, 1.5)) for part in (3, 10))
        return floats(self.grain(shape, size) + roughness * (middle + roughness * fine))
