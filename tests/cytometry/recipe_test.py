"""Runs the commands of docs/cytometry.md on generated samples whose populations are known.

Usage: recipe_test.py TEXELNET
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import pandas as pd
    from PIL import Image
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))
from make_fcs import MARKERS, make_sample  # noqa: E402

PROGRAM = Path(sys.argv.pop(1)).resolve()


class RecipeTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "samples").mkdir()
        self.truth = [
            make_sample(self.folder / f"samples/mouse {number}.fcs", 1500 + 100 * number, number)
            for number in (2, 9, 10)
        ]

    def shell(self, commands, status=0):
        environment = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["bash", "-ec", commands],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def table(self, name):
        return pd.read_csv(self.folder / name)

    def test_the_page_goes_from_a_folder_to_shares_and_pictures(self):
        self.shell(re.search("```sh\n(.*?)```", (ROOT / "docs/cytometry.md").read_text(), re.S)[1])
        cells = self.table("cells.csv")
        populations, markers = map(np.concatenate, zip(*self.truth, strict=True))
        crossed = pd.crosstab(cells["cluster"], populations)
        self.assertGreater(crossed.max(axis=1).sum(), 0.99 * len(cells))

        counts = pd.crosstab(cells["sample"], cells["cluster"])
        counts = counts.loc[["mouse 2", "mouse 9", "mouse 10"]]
        written = self.table("counts.csv")
        self.assertEqual(list(written["sample"]), list(counts.index))
        self.assertEqual(list(written["total"]), [1700, 2400, 2500])
        np.testing.assert_array_equal(written.iloc[:, 2:], counts)
        shares = counts.div(counts.sum(axis=1), axis=0)
        np.testing.assert_allclose(self.table("shares.csv").iloc[:, 2:], shares, atol=1e-7)

        medians = pd.DataFrame(np.arcsinh(markers / 150)).groupby(cells["cluster"]).median()
        np.testing.assert_allclose(self.table("medians.csv")[MARKERS], medians, atol=1e-4)
        for name in ("tree.png", "heatmap.png"):
            with Image.open(self.folder / name) as picture:
                self.assertGreater(len(picture.convert("RGB").getcolors(1 << 24)), 50)

    def test_files_are_matched_by_the_names_of_their_channels(self):
        self.shell("texelnet som train samples -o first --size 3x3 --compensate")
        make_sample(self.folder / "samples/mouse 9.fcs", 2400, 9, backwards=True)
        self.shell("texelnet som train samples -o second --size 3x3 --compensate; cmp first second")

    def test_a_sample_of_the_cells_is_accounted_for(self):
        done = self.shell("texelnet som train samples -o map --sample 500 --json")
        account = {"read": 6600, "used": 500, "left_out": {"not_sampled": 6100}}
        self.assertEqual(json.loads(done.stdout)["account"], account)

    def test_a_damaged_file_is_named_and_nothing_is_written(self):
        self.shell("texelnet som train samples -o map --size 3x3")
        os.truncate(self.folder / "samples/mouse 9.fcs", 9000)
        done = self.shell("texelnet som map map samples -o cells.csv --counts counts.csv", 1)
        self.assertIn("mouse 9.fcs: the file is cut off", done.stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), ["map", "samples"])


unittest.main()
