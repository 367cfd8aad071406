"""Sets a clean page of text, forms, codes, panels and photographs, with its truth."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from ink import maps, marks
from ink.colours import HIGHLIGHTERS, PENS, ink_colour, second_ink
from ink.marks import Type
from ink.material import Material
from ink.page import SHAPE, SIDE, Page, darkness, paper_under, photograph, scanned_page
from ink.planes import (
    Plane,
    Random,
    Shape,
    blur,
    brightness,
    colour,
    coordinates,
    dilate,
    floats,
    ramp,
)
from ink.scenes import scene

Box = tuple[slice, slice]
Mark = Callable[[Random, Shape, Type], Plane]
WHOLE = (slice(0, SIDE), slice(0, SIDE))


def shape_of(box: Box) -> Shape:
    return tuple(side.stop - side.start for side in box)


def inset(box: Box, down: float, across: float) -> Box:
    """Takes at most a third of the box from each side."""
    y, x = (int(min(by, side / 3)) for by, side in zip((down, across), shape_of(box), strict=True))
    return slice(box[0].start + y, box[0].stop - y), slice(box[1].start + x, box[1].stop - x)


def split(random: Random, box: Box, least: float) -> list[Box]:
    axis = int(random.chance(0.3))
    start, stop = box[axis].start, box[axis].stop
    if stop - start < 2 * least or random.chance(0.35):
        return [box]
    middle = random.integer(start + least, stop - least)
    halves = [slice(start, middle), slice(middle, stop)]
    boxes = [(box[0], half) if axis else (half, box[1]) for half in halves]
    return [part for half in boxes for part in split(random, half, 1.25 * least)]


def halftone(random: Random, rgb: Plane) -> Plane:
    y, x = coordinates(rgb.shape[1:])
    frequency, strength = random.uniform(0.6, 2.2), random.log_uniform(0.2, 2)
    angles = [0.26, 1.31, 0.79] if random.chance(0.5) else [0.79]
    waves = [(frequency * float(np.cos(a)), frequency * float(np.sin(a))) for a in angles]
    dots = np.stack([np.sin(c * x + s * y) * np.sin(c * y - s * x) for c, s in waves])
    return ramp(floats(rgb + strength * dots * rgb * (1 - rgb)), 0, 1)


class Compositor:
    def __init__(
        self, random: Random, material: Material, body: Type, paper: Plane, ink: Plane
    ) -> None:
        self.random, self.material = random, material
        self.body, self.paper, self.ink = body, paper, ink
        depth = max(1 - brightness(ink) / max(brightness(paper), 0.05), 0.1)
        blank = np.zeros(SHAPE, np.float32)
        self.page = Page(paper + blank, blank, blank.copy(), depth, 1, body.size, type=body)

    def running_text(self) -> Page:
        random = self.random
        box = inset(WHOLE, random.uniform(0, 80), random.uniform(0, 80))
        self.words(box, self.body, self.ink, two_inks=random.chance(0.35))
        return self.page

    def columns(self) -> Page:
        """Items on the left, and their sums on the right."""
        random = self.random
        rows, whole = inset(WHOLE, random.uniform(0, 60), random.uniform(0, 120))
        middle = random.integer(300, 460)
        for across in (
            slice(whole.start, middle),
            slice(middle + random.integer(10, 80), whole.stop),
        ):
            self.words((rows, across), self.body, self.ink)
        return self.page

    def mixed_blocks(self) -> Page:
        random = self.random
        area = WHOLE
        if random.chance(0.3) and self.body.size < 150:
            starts = [random.integer(0, 260) * random.chance(0.5) for _ in range(4)]
            area = slice(starts[0], SIDE - starts[1]), slice(starts[2], SIDE - starts[3])
        blocks = {self.prose: 5, self.figure: 2, self.panel: 1.5, self.picture: 2.2}
        blocks |= {self.solid: 0.6, self.headline: 0.6, self.handwriting: 0.5, self.nothing: 1.2}
        blocks |= {self.diagram: 0.5}
        least = 45
        if self.body.size > 150:
            blocks = {self.prose: 1}
        elif random.chance(0.22):
            blocks, least = {self.prose: 1, self.picture: 4}, 200
        elif brightness(self.paper) > 0.6 and random.chance(0.2):
            blocks, least = {self.prose: 1, self.diagram: 6}, 280
        elif random.chance(0.15):
            blocks = {self.prose: 2, self.solid: 3, self.panel: 1.5, self.nothing: 1}
        elif random.chance(0.3):
            blocks = {self.prose: 5, self.nothing: 1}
        for box in split(random, area, max(least, 1.3 * self.body.size)):
            gap = random.log_uniform(1, 25)
            random.weighted(blocks)(inset(box, gap, gap) if box != WHOLE else box)
        if brightness(self.paper) > 0.55:
            self.annotate()
        return self.page

    def print(self, box: Box, coverage: Plane, ink: Plane, size: float) -> None:
        page, random = self.page, self.random
        if size > 22 and random.chance(0.3):
            spread = min(size / 45, 3)
            rough = random.grain(coverage.shape, 1 + 2 * spread) * random.uniform(0.1, 0.35)
            soft = blur(coverage, spread / 2 + 0.3)
            coverage = ramp(soft * (1 + rough), 0.2, 0.65)
        rgb = page.rgb[:, box[0], box[1]]
        difference = (ink[:, ::4, ::4] - rgb[:, ::4, ::4]).mean(axis=(1, 2))
        contrast = abs(brightness(difference))
        page.needs_colour |= contrast < 0.3 * float(np.abs(difference).max())
        contrast = max(contrast, 0.3 * float(np.abs(difference).max()), 0.02)
        least = (
            min(max(random.uniform(0.15, 0.7), 0.09 / contrast), 1) if random.chance(0.45) else 1
        )
        opacity = least + (1 - least) * self.patchiness(coverage, size) if least < 1 else 1
        rgb += (ink - rgb) * (coverage * opacity)
        # A stroke's edge is where it has 40% of its strength, so that a hairline counts too. Small
        # type needs nearly half, and is not softened first, since either would close its counters.
        soft, faintest = (blur(coverage, 0.5), 0.4) if size >= 30 else (coverage, 0.62)
        truth = (
            soft
            / np.maximum(dilate(soft, 1), faintest)
            * float(np.interp(size, (13, 24), (1.15, 1.27)))
        )
        page.ink[box] = np.maximum(page.ink[box], np.minimum(truth, 1))
        page.contrast = min(page.contrast, contrast * (least + 0.3 * (1 - least)))
        page.type_size = min(page.type_size, size)

    def patchiness(self, coverage: Plane, size: float) -> Plane:
        """From 0 where the ink is weakest to 1."""
        random, shape = self.random, coverage.shape
        kind = random.pick(["faded", "pressure", "streaks", "grain", "pooled"])
        if kind == "faded":
            field = random.clouds(shape, random.log_uniform(50, 250))
        elif kind == "pressure":
            field = random.grain(shape, min(size * random.uniform(0.15, 0.8), 200))
        elif kind == "streaks":
            field = random.grain(shape, random.log_uniform(1.5, 40), 200)
        elif kind == "grain":
            field = random.grain(shape, random.uniform(1.2, 3)) + random.grain(shape, 60) * 0.5
        else:
            field = 2 - 3 * blur(coverage, min(size / 25, 5)) + 0.5 * random.grain(shape, 20)
        return ramp(floats(field), -1, 0.8)

    def words(self, box: Box, style: Type, ink: Plane, two_inks: bool = False) -> None:
        random = self.random
        till = style.size < 70 and random.chance(0.4 if style.sums else 0.03)
        coverage = (marks.dot_matrix if till else marks.text)(random, shape_of(box), style)
        if not till and style.size > 20 and random.chance(0.25):
            coverage = marks.wobbled(random, coverage, style.size)
        if two_inks:
            chosen = marks.some_words(random, coverage, style.size)
            self.print(box, coverage * chosen, self.paper * second_ink(random), style.size)
            coverage = coverage * (1 - chosen)
        self.print(box, coverage, ink, style.size)

    def another_type(self, least: float, most: float) -> Type:
        size = self.body.size * self.random.log_uniform(least, most)
        return Type.draw(self.random, self.material, size)

    def some_ink(self) -> Plane:
        return self.ink if self.random.chance(0.65) else ink_colour(self.random, self.paper)

    def nothing(self, box: Box) -> None:
        """Leaves the box empty, or gives it a pale tint, as in a table."""
        if self.random.chance(0.15):
            self.page.rgb[:, box[0], box[1]] *= colour(0.9 + self.random.tint(0.05))

    def prose(self, box: Box) -> None:
        style = self.body if self.random.chance(0.75) else self.another_type(0.7, 1.5)
        two_inks = brightness(self.paper) > 0.55 and style.size < 90 and self.random.chance(0.15)
        self.words(box, style, self.some_ink(), two_inks)

    def headline(self, box: Box) -> None:
        size = shape_of(box)[0] * self.random.uniform(0.4, 1.2)
        style = Type.draw(self.random, self.material, min(size, 250))
        self.words(box, replace(style, boldness=self.random.pick([0, 0.03])), self.some_ink())

    def figure(self, box: Box) -> None:
        kinds: dict[Mark, float] = {marks.form: 3, marks.code: 2, marks.drawing: 1.5}
        coverage = self.random.weighted(kinds)(self.random, shape_of(box), self.body)
        self.print(box, coverage, self.some_ink(), min(self.body.size, 30))

    def diagram(self, box: Box) -> None:
        """A map, a chart or a table in colours."""
        if brightness(self.paper) < 0.6:
            return
        random, shape = self.random, shape_of(box)
        kind = random.weighted({maps.countries: 6, maps.shapes: 2.5, maps.cells: 1})
        fields = kind(random, shape)
        # A map is a picture too, since its colours mean something.
        if kind is not maps.cells:
            self.page.picture[box] = 1 if kind is maps.countries else fields > 0
        self.page.needs_colour |= kind is maps.countries  # In grey, it would look like a stain.
        ground = blur(self.paper * maps.painted(random, fields), 0.5)
        self.page.rgb[:, box[0], box[1]] = (
            halftone(random, ground) if random.chance(0.2) else ground
        )
        size = random.log_uniform(8, 26)
        layers = [maps.borders(fields)] if random.chance(0.35) else []
        width = marks.rule_width(random, size)
        layers += [maps.rivers(random, shape, width) for _ in range(random.integer(0, 2))]
        for _ in range(random.integer(2, 3)):
            style = Type.draw(random, self.material, size * random.log_uniform(0.8, 1.7))
            layers.append(maps.labels(random, shape, style))
        for coverage in layers:
            ink = second_ink(random) if random.chance(0.5) else colour(random.uniform(0, 0.45))
            self.print(box, coverage, self.page.rgb[:, box[0], box[1]] * ink, size)

    def solid(self, box: Box) -> None:
        """Filled shapes are ink only if they are much darker than the paper."""
        if brightness(self.paper) < 0.5:
            return
        ink = colour(self.random.uniform(-0.1, 0.27))
        if self.random.chance(0.4):
            ink = colour(self.paper * np.minimum(0.3 + self.random.tint(0.25), 0.6))
        self.print(box, marks.solids(self.random, shape_of(box), self.body), ink, self.body.size)
        if self.random.chance(0.3):
            rgb = self.page.rgb[:, box[0], box[1]]
            rgb += 0.4 * self.page.ink[box] * (halftone(self.random, rgb) - rgb)

    def handwriting(self, box: Box) -> None:
        """The strokes of a real scan, in a new ink."""
        source = scanned_page(self.random, self.material)
        ink = self.some_ink() if source.depth > 0.25 else self.paper
        if np.abs(ink - self.paper).max() < 0.25:
            return
        coverage = np.minimum(darkness(source, paper_under(source))[box], 1)
        rgb = self.page.rgb[:, box[0], box[1]]
        rgb += (ink - rgb) * coverage
        self.page.ink[box] = np.maximum(self.page.ink[box], source.ink[box])
        self.page.contrast = min(self.page.contrast, 0.4 * float(np.abs(ink - self.paper).mean()))
        self.page.needs_colour |= abs(brightness(ink - self.paper)) < 0.15

    def panel(self, box: Box) -> None:
        """Words on a band or a box of another colour, which is not ink."""
        random, style = self.random, self.another_type(0.8, 3)
        style = replace(style, size=max(min(style.size, 0.8 * shape_of(box)[0], 220), 10))
        if random.chance(0.45):
            height = style.size * random.uniform(1.15, 2.5)
            top = random.integer(box[0].start, box[0].stop - height)
            box = slice(top, min(int(top + height), box[0].stop)), box[1]
        ground = colour(random.uniform(-0.1, 0.9) + random.tint(random.pick([0.01, 0.25])))
        fill = ground + random.pick([0, 0, 0.04]) * random.grain(shape_of(box), 250)
        self.page.rgb[:, box[0], box[1]] = halftone(random, fill) if random.chance(0.2) else fill
        margins = (style.size * random.log_uniform(0.1, most) for most in (0.8, 2.5))
        self.words(inset(box, *margins), style, ink_colour(random, ground))

    def picture(self, box: Box) -> None:
        random, shape = self.random, shape_of(box)
        rgb = (scene if random.chance(0.5) else photograph)(random, self.material, shape)
        rgb = halftone(random, rgb) if random.chance(0.35) else rgb
        inside = np.ones(shape, np.float32)
        if random.chance(0.15):
            y, x = coordinates(shape)
            radius = np.hypot(2 * y / shape[0] - 1, 2 * x / shape[1] - 1)
            inside = ramp(
                floats(radius + random.pick([0, 0.15]) * random.grain(shape, 60)), 1, 0.98
            )
        target = self.page.rgb[:, box[0], box[1]]
        target += inside * (rgb * (0.5 + 0.5 * self.paper) - target)
        self.page.picture[box] = inside
        if random.chance(0.25):
            self.caption(inset(box, shape[0] * random.uniform(0.2, 0.4), random.uniform(5, 80)))

    def caption(self, box: Box) -> None:
        """Words over a photograph, where it is even enough to read them."""
        under = self.page.rgb[:, box[0], box[1]].mean(axis=0)
        dark, light = np.quantile(under[::3, ::3], [0.03, 0.97])
        if max(dark, 1 - light) > 0.3:
            self.words(box, self.another_type(1, 2.5), colour(0.03 if dark > 1 - light else 1))

    def annotate(self) -> None:
        random, page = self.random, self.page
        for _ in range(random.integer(1, 4) * random.chance(0.08)):
            stroke = np.zeros(SHAPE, np.float32)
            inked = np.argwhere(page.ink > 0.5)
            y, x = inked[random.integer(0, len(inked) - 1)].tolist() if len(inked) else (0, 0)
            end = x + random.integer(60, 400), y + random.integer(-8, 8)
            cv2.line(stroke, (x, y), end, [1.0], int(min(max(1.2 * self.body.size, 16), 80)))
            stroke = blur(stroke, 1) * (
                random.uniform(0.5, 0.9) + 0.05 * random.grain(SHAPE, 60, 3)
            )
            page.rgb *= 1 - stroke * (1 - colour(random.pick(HIGHLIGHTERS)))
        if random.chance(0.14):
            box = inset(WHOLE, random.uniform(120, 280), random.uniform(120, 280))
            style = Type.draw(random, self.material, random.log_uniform(18, 60))
            coverage = random.pick([marks.stamp, marks.drawing])(random, shape_of(box), style)
            before = page.rgb.copy()
            self.print(
                box, coverage, colour(floats(random.pick(PENS)) + random.uniform(0, 0.25)), 30
            )
            np.minimum(page.rgb, before, out=page.rgb)
