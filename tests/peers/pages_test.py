"""`score` against doxapy, and TIFFs of every kind against the PNG of the same page.

Usage: pages_test.py TEXELNET
"""

import json
import subprocess
import sys
import tempfile
import unittest
from importlib.metadata import version
from pathlib import Path

try:
    import doxapy
    import numpy as np
    import tifffile
    from PIL import Image, ImageFilter
except ImportError:
    print("skipped: doxapy, numpy, tifffile or pillow is missing")
    sys.exit(77)

PROGRAM = str(Path(sys.argv[1]).resolve())
ASSETS = Path(__file__).parents[2] / "assets"


def mixed_blocks(truth, side):
    """Of the whole 8 x 8 blocks, those that hold both tones within `side` of their corner."""
    rows, columns = (length // 8 for length in truth.shape)
    blocks = truth[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8)[:, :side, :, :side]
    return (blocks.min(axis=(1, 3)) != blocks.max(axis=(1, 3))).sum()


class PeerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with Image.open(ASSETS / "page.jpg") as page:
            self.page = page.convert("L").crop((430, 150, 733, 357))

    def run_program(self, *arguments):
        command = [PROGRAM, *arguments, "--json", "--quiet"]
        return json.loads(subprocess.check_output(command, cwd=self.folder))

    def test_scores_equal_doxapys(self):
        truth = self.page.point(lambda tone: 255 * (tone > 140))
        for radius in (0.5, 1.2):
            mask = self.page.filter(ImageFilter.GaussianBlur(radius)).point(
                lambda tone: 255 * (tone > 170)
            )
            truth.save(self.folder / "truth.png")
            mask.save(self.folder / "mask.png")
            ours = self.run_program("score", "mask.png", "truth.png")
            theirs = doxapy.calculate_performance(np.array(truth), np.array(mask))
            if version("doxapy") == "0.9.2":
                # The last release for Python 3.11 overlooks each block's last row and column.
                theirs["drdm"] *= mixed_blocks(np.array(truth), 7) / mixed_blocks(
                    np.array(truth), 8
                )
            for key, other in (("f_measure", "fm"), ("psnr", "psnr"), ("drd", "drdm")):
                self.assertAlmostEqual(ours[key], theirs[other], places=3, msg=key)

    def test_every_kind_of_file_gives_the_same_mask(self):
        grey = np.array(self.page)
        rgb = np.dstack([grey] * 3)
        ink_in_alpha = np.dstack([0 * rgb, 255 - grey])
        straight = {"extrasamples": ["unassalpha"]}
        kinds = {
            "tiled": (grey, {"tile": (64, 64), "compression": "zlib"}),
            "deep": (grey.astype(np.uint16) * 257, {}),
            "deep-rgb": (rgb.astype(np.uint16) * 257, {"byteorder": ">"}),
            "planar": (np.stack([grey] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
            "white-is-zero": (255 - grey, {"photometric": "miniswhite"}),
            "cmyk": (ink_in_alpha, {"photometric": "separated"}),
            "alpha": (ink_in_alpha, {"photometric": "rgb", **straight}),
            "grey-alpha": (ink_in_alpha[..., 2:], {"photometric": "minisblack", **straight}),
            "palette": (
                255 - grey,
                {
                    "colormap": np.tile(np.arange(255, -1, -1, np.int32) * 257, (3, 1)).astype(
                        np.uint16
                    )
                },
            ),
            "big": (grey, {"bigtiff": True}),
            "turned": (np.rot90(grey), {"extratags": [(274, "H", 1, 6)]}),
            "turned-rgb": (np.rot90(rgb), {"extratags": [(274, "H", 1, 6)]}),
        }
        for name, (pixels, options) in kinds.items():
            tifffile.imwrite(self.folder / f"{name}.tif", pixels, resolution=(300, 300), **options)
        self.page.save(self.folder / "plain.png")
        self.page.save(self.folder / "lossless.webp", lossless=True)
        self.run_program("extract", ".", "-o", "masks", "-b", "cpu")
        masks = {}
        for path in (self.folder / "masks").iterdir():
            with Image.open(path) as mask:
                masks[path.stem] = (np.array(mask), mask.info.get("dpi", (0, 0)))
        for name in [*kinds, "lossless"]:
            with self.subTest(name):
                self.assertTrue(np.array_equal(masks[name][0], masks["plain"][0]))
                self.assertEqual(round(masks[name][1][0]), 300 if name in kinds else 0)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
