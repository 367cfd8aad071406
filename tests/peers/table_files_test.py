"""One table and one cloud, written in many ways by independent writers, must give the same model.

Usage: table_files_test.py TEXELNET
"""

import csv
import gzip
import json
import resource
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

try:
    import laspy
    import numpy as np
    import pandas as pd
    from plyfile import PlyData, PlyElement
except ImportError:
    print("skipped: laspy, numpy, pandas or plyfile is missing")
    sys.exit(77)

PROGRAM = str(Path(sys.argv[1]).resolve())


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(18)

    def call(self, words, status=0, **options):
        command = [PROGRAM, *words.split(), "-b", "cpu", "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        self.errors = done.stderr
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout) if done.stdout else None

    def refusal(self, words, cause):
        self.call(words, status=1)
        self.assertIn(cause, self.errors)


class TableTest(ProgramTest):
    def setUp(self):
        super().setUp()
        values = self.random.integers(-12000, 12000, (40, 3)) / 4
        self.frame = pd.DataFrame(values, columns=["x", "größe", "z"])

    def units(self, name, options=""):
        result = self.call(f"som train {name} -o m --size 3x2 --codebook units.npy {options}")
        account = result["account"]
        self.assertEqual(account["used"], 40)
        self.assertEqual(account["read"], 40 + sum(account["left_out"].values()))
        return np.load(self.folder / "units.npy").tolist()

    def test_pandas_and_numpy_write_the_same_table_in_many_ways(self):
        frame = self.frame
        np.save(self.folder / "plain.npy", frame.to_numpy())
        wanted = self.units("plain.npy")
        notes = self.random.choice(["a; b", 'said "no"', "c | d,\ne", "1,5"], 40)
        grouped = frame.map("{:,.2f}".format)
        frames = [
            frame,
            frame.set_axis(range(3), axis=1),
            frame.set_axis([1990, 2000, 2010], axis=1).set_axis(
                pd.Index([f"c{i}" for i in range(40)], name="country")
            ),
            frame.assign(note=notes),
            grouped,
            grouped.map(lambda cell: cell.translate({44: ".", 46: ","})),
            grouped.map(lambda cell: cell.replace(",", "\u202f").replace("-", "\u2212")),
            frame.map(lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}"),
            frame.map(lambda x: f"{100 * x:.0f}%"),
        ]
        for number in range(27):
            pick = self.random.choice
            written = frames[number % len(frames)]
            options = {
                "sep": pick([",", ";", "\t", "|"]),
                "decimal": pick([".", ","]),
                "quoting": pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item(),
                "lineterminator": pick(["\n", "\r\n"]),
                "encoding": pick(["utf-8", "utf-8-sig"]),
                "index": bool(pick(2)) or written.index.name is not None,
            }
            name = pick(["a.csv", "a.csv.gz"])
            with self.subTest(frame=number % len(frames), **options):
                written.to_csv(self.folder / name, **options)
                self.assertEqual(self.units(name), wanted)
        for options in ({}, {"header": "x y z"}, {"header": "run 5\nx,y,z", "delimiter": ","}):
            np.savetxt(self.folder / "a.txt", frame.to_numpy(), **options)
            self.assertEqual(self.units("a.txt"), wanted)

    def test_options_settle_what_is_ambiguous(self):
        (self.frame / 1000).set_axis([400, 410, 420], axis=1).to_csv(
            self.folder / "a.csv", index=False, sep=":"
        )
        self.refusal("som train a.csv -o m --separator :", "--no-header")
        self.units("a.csv", "--separator : --header")
        both = "a.csv --separator : --no-header"
        for words in (
            f"som map m {both} -o out.csv",
            f"gng fit {both} -o g.ply",
            f"mlp train {both} -o n --epochs 1",
            f"mlp run n {both} --ignore 3 -o out.csv",
        ):
            self.assertEqual(self.call(words)["account"]["read"], 41)

    def test_labels_stay_as_typed(self):
        for labels in (["00501", "501"], ["20240101", "20240102"], ["1.1", "1.10"]):
            self.frame.assign(label=labels * 20).to_csv(self.folder / "a.csv", index=False)
            self.assertEqual(self.call("kohonen train a.csv -o m")["classes"], labels)
            self.call("mlp train a.csv -o n --task classify --epochs 1")
            self.call("mlp run n a.csv -o out.csv")
            self.assertEqual(list(pd.read_csv(self.folder / "out.csv"))[1:], labels)

    def test_a_table_too_large_for_memory_is_refused_before_it_is_unpacked(self):
        (self.folder / "a.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**20) * 2**14)
        self.refusal("som train a.csv.gz -o m", "GiB of memory")
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2**20)


class CloudTest(ProgramTest):
    def setUp(self):
        super().setUp()
        directions = self.random.normal(size=(600, 3))
        self.points = np.round(640 * directions / np.linalg.norm(directions, axis=1)[:, None]) / 64
        self.frame = pd.DataFrame(self.points, columns=list("xyz"))

    def graph(self, name, options=""):
        self.result = self.call(f"gng fit {name} -o g.ply --nodes 20 {options}")
        return PlyData.read(self.folder / "g.ply")["vertex"].data.tolist()

    def write_clouds(self):
        folder, frame = self.folder, self.frame
        coloured = frame.assign(red=7, green=8, blue=9)
        for order, text in (("<", False), (">", False), ("=", True)):
            vertices = PlyElement.describe(
                coloured.to_records(index=False).astype(
                    [(name, "f4" if name in "xyz" else "u1") for name in coloured]
                ),
                "vertex",
            )
            PlyData([vertices], text=text, byte_order=order).write(folder / f"{ord(order)}.ply")
        text = (folder / "61.ply").read_text()
        (folder / "colours-on-own-lines.ply").write_text(text.replace(" 7 8 9", "\n7 8 9"))
        for version, kind in (("1.2", 0), ("1.3", 5), ("1.4", 7)):
            header = laspy.LasHeader(version=version, point_format=kind)
            header.scales, header.offsets = [1 / 64] * 3, [100, -200, 0]
            las = laspy.LasData(header)
            las.x, las.y, las.z = self.points.T
            las.write(folder / f"{version}.las")
        frame.assign(intensity=0.5).to_numpy("f4").tofile(folder / "kitti.bin")
        coloured.to_csv(folder / "colours.csv", index=False)
        coloured.to_csv(folder / "compare.asc", index=False, header=["//X", *"YZRGB"])
        frame[list("zyx")].to_csv(folder / "reversed.xyz", index=False)
        frame[list("zyx")].to_csv(folder / "reversed.csv", sep=";", decimal=",")
        frame.to_csv(folder / "id.xyz", index_label="ID", sep=" ")
        bare = {"index": False, "header": False}
        frame.to_csv(folder / "counted.xyz", header=False, sep="\t")
        frame.to_csv(folder / "quoted.xyz", quoting=csv.QUOTE_ALL, **bare)
        frame.to_csv(folder / "commas.xyz.gz", sep=" ", decimal=",", **bare)
        frame.assign(name=["fence post", "tree"] * 300).to_csv(folder / "named.xyz", **bare)
        scans = (coloured[first : first + 200].to_csv(sep=" ", **bare) for first in (0, 200, 400))
        (folder / "scans.pts").write_text("".join("200\n" + scan for scan in scans))

    def test_a_cloud_gives_the_same_graph_however_it_was_saved(self):
        self.write_clouds()
        names = sorted(path.name for path in self.folder.iterdir())
        np.save(self.folder / "plain.npy", self.points)
        wanted = self.graph("plain.npy")
        for name in names:
            with self.subTest(name):
                self.assertEqual(self.graph(name), wanted)
                self.assertEqual(self.result["account"]["used"], 600)

    def test_a_cloud_that_is_cut_off_or_of_another_format_is_named(self):
        self.write_clouds()
        las = (self.folder / "1.2.las").read_bytes()
        lines = (self.folder / "scans.pts").read_bytes().splitlines(True)
        for name, content, cause in (
            ("a.las", las[:-100], "promises 600"),
            ("a.laz", las[:104] + b"\x80" + las[105:], "LAZ"),
            ("a.pts", b"".join(lines[:-9]), "promises 600"),
            ("a.bin", self.points.astype("f4").tobytes(), "KITTI"),
            ("a.nc", b"CDF\1" + bytes(60), "NetCDF"),
        ):
            (self.folder / name).write_bytes(content)
            self.refusal(f"gng fit {name} -o g.ply", cause)

    def test_stray_points_draw_no_nodes_away(self):
        offset = np.array([5e5, 5e6, 100])
        for strays in ([offset + (1000, 0, 0)], np.zeros((90, 3))):
            np.savetxt(self.folder / "a.xyz", np.vstack([self.points + offset, strays]))
            nodes = np.array(self.graph("a.xyz"))[:, :3]
            self.assertLess(np.linalg.norm(nodes - offset, axis=1).max(), 10.1)
            self.assertEqual(self.result["account"]["left_out"], {"stray": len(strays)})
        self.graph("a.xyz", "--keep-strays")
        self.assertEqual(self.result["points"], 690)

    def test_tracking_catches_up_with_a_cloud_that_jumps(self):
        (self.folder / "frames").mkdir()
        self.refusal("gng track frames -o none", "no frames")
        for number in range(3):
            moved = self.frame.assign(x=self.frame.x + 6 * number)
            moved.assign(i=0).to_numpy("f4").tofile(self.folder / f"frames/{number}.bin")
        self.assertEqual(self.call("gng track frames -o out --nodes 100")["frames"], 3)
        nodes = np.array(
            PlyData.read(self.folder / "out/frames/000002.ply")["vertex"].data.tolist()
        )
        gaps = np.linalg.norm(nodes[:, None, :3] - moved.to_numpy(), axis=2).min(axis=1)
        self.assertLess((gaps > 1.5).mean(), 0.05)
        shares = pd.read_csv(self.folder / "out/frames/frames.csv")["on_foreground"]
        self.assertGreater(shares.min(), 0.95)

    def test_an_interrupted_gas_writes_what_it_has(self):
        np.save(self.folder / "a.npy", self.points)
        for words, output in (("fit -o g.ply", "g.ply"), ("track -o out", "out/a/frames.csv")):
            command = [
                PROGRAM,
                "gng",
                *words.split(),
                "a.npy",
                "-b",
                "cpu",
                "--signals=100000000000",
            ]
            with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as job:
                stat = Path(f"/proc/{job.pid}/stat")
                while int(stat.read_text().split()[13]) < 60 and job.poll() is None:
                    time.sleep(0.05)  # until it has worked for so many hundredths of a second
                job.send_signal(signal.SIGINT)
                self.assertIn(b"interrupted", job.communicate(timeout=120)[1])
            self.assertEqual(job.returncode, 1)
            self.assertTrue((self.folder / output).exists())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
