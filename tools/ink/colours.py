"""The colours of papers and inks."""

import numpy as np

from ink.planes import Plane, Random, brightness, colour

PENS = [(0.1, 0.15, 0.6), (0.75, 0.12, 0.1), (0.3, 0.18, 0.08), (0.4, 0.2, 0.6), (0.1, 0.45, 0.25)]
HIGHLIGHTERS = [(1, 1, 0.3), (0.55, 1, 0.45), (1, 0.55, 0.75), (1, 0.7, 0.3), (0.5, 0.85, 1)]
# The share of the light that each leaves: vermilion, carmine, a link's blue, cyan, green and grey.
SECOND_INKS = {(0.85, 0.3, 0.2): 4, (0.8, 0.15, 0.3): 2, (0.15, 0.35, 0.9): 2, (0.1, 0.6, 0.85): 1}
SECOND_INKS |= {(0.2, 0.6, 0.25): 1, (0.4, 0.4, 0.4): 1}


def any_paper(random: Random) -> Plane:
    kind = random.weighted(
        {"white": 0.42, "aged": 0.38, "tinted": 0.07, "vivid": 0.09, "dark": 0.07}
    )
    if kind == "vivid":
        return colour(random.generator.random(3) ** random.pick([1, 2]))
    if kind == "white":
        return colour(random.uniform(0.82, 1.05) + random.tint(0.012))
    if kind == "aged":
        yellowing = 1 - random.uniform(0, 1) * colour((0, 0.17, 0.5))
        return colour(random.uniform(0.55, 0.98) * yellowing + random.tint(0.02))
    return colour((0.65 if kind == "tinted" else random.uniform(0, 0.3)) + random.tint(0.17))


def paper_colour(random: Random, light: bool) -> Plane:
    paper = any_paper(random)
    while light and brightness(paper) < 0.55:
        paper = any_paper(random)
    return paper


def ink_colour(random: Random, ground: Plane) -> Plane:
    light = brightness(ground)
    while True:
        hue = 0.55 if np.ptp(ground) > 0.35 else 0.03
        kind = random.weighted({"black": 0.47, "pen": 0.17, "any": 0.1, "pale": 0.23, "hue": hue})
        if kind == "hue":
            ink = colour(random.pick([ground, 1 - ground]) + random.tint(0.4))
            ink = colour(ink + light - brightness(ink))
        elif light < random.uniform(0.25, 0.52):
            ink = colour(random.uniform(0.65, 1.1) + random.tint(0.25 if kind == "any" else 0.02))
        elif kind == "black":
            ink = colour(ground * random.uniform(-0.05, 0.35) + random.tint(0.015))
        elif kind == "any":
            ink = colour(ground * (0.55 + random.tint(0.35)))
        else:
            pen = colour(random.pick(PENS) if kind == "pen" or random.chance(0.3) else 0.1)
            strength = random.uniform(0.6, 1) if kind == "pen" else random.log_uniform(0.1, 0.6)
            ink = colour(ground * (1 - strength * (1 - pen)) + random.tint(0.04 * strength))
        if abs(brightness(ink) - light) > 0.07 or np.abs(ink - ground).max() > 0.3:
            return ink


def second_ink(random: Random) -> Plane:
    """The share of the light that the ink of rubrics, links or labels leaves."""
    full = colour(colour(random.weighted(SECOND_INKS)) + random.tint(0.06))
    return colour(1 - random.uniform(0.55, 1) * (1 - full))
