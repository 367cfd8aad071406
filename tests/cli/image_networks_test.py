"""Runs small hand-made networks through `mlp run`, `mlp info`, `mlp import` and `bench network`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import onnx
    from onnx import TensorProto, helper, numpy_helper
    from PIL import Image
except ImportError as error:
    print(f"skipping: {error}")
    sys.exit(77)

TEXELNET = Path(sys.argv.pop(1)).resolve()
DATA = Path(os.environ.get("TEXELNET_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
RANDOM = np.random.default_rng(0)
node = helper.make_node


def save_network(path, shape, nodes, **constants):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.float32(value), name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)


def doubled(array, *axes):
    for axis in axes:
        array = np.repeat(array, 2, axis)
    return array


class Networks(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # Both repeat each pixel twice each way.
        nodes = [node("Conv", ["x", "w"], ["c"]), node("DepthToSpace", ["c"], ["y"], blocksize=2)]
        for name, channels in ("luma", 1), ("rgb", 3):
            weights = np.tile(np.eye(channels), (4, 1))[..., None, None]
            save_network(self.folder / f"{name}.onnx", ["n", channels, "h", "w"], nodes, w=weights)

    def call(self, line, status=0):
        words = [TEXELNET, *line.split(), "--json"]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout) if done.stdout else done.stderr

    def pixels(self, name):
        with Image.open(self.folder / name) as image:
            return np.asarray(image)

    def test_a_batch_keeps_the_networks_layout_in_either_order(self):
        batch = RANDOM.normal(size=(2, 3, 5, 7)).astype(np.float32)
        self.assertEqual(self.call("mlp import rgb.onnx -o rgb.safetensors")["kind"], "graph")
        for model, array in (
            ("rgb.onnx", batch),
            ("rgb.safetensors", np.asfortranarray(batch, ">f8")),
        ):
            np.save(self.folder / "in.npy", array)
            result = self.call(f"mlp run {model} in.npy -o out.npy")
            self.assertEqual((result["images"], result["width"], result["height"]), (2, 14, 10))
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), doubled(batch, 2, 3))

    @unittest.skipUnless((DATA / "cnn").is_dir(), "the real networks are missing")
    def test_real_networks_agree_with_onnxruntime(self):
        (self.folder / "cnn").symlink_to(DATA / "cnn")
        names = [f"cnn/{file.stem}" for file in (DATA / "cnn").glob("*.onnx")]
        self.assertTrue(names)
        for name in names:
            self.call(f"mlp run {name}.onnx {name}.in.npy -o out.npy --backend cpu")
            found, wanted = np.load(self.folder / "out.npy"), np.load(DATA / f"{name}.want.npy")
            np.testing.assert_allclose(found, wanted, 0, 1e-4 * abs(wanted).max(), err_msg=name)

    def test_an_array_that_does_not_fit_is_refused(self):
        for shape, cause in ((1, 5, 7, 3), "5 channels"), ((3, 5, 7), "(3, 5, 7)"):
            np.save(self.folder / "in.npy", np.zeros(shape))
            self.assertIn(cause, self.call("mlp run rgb.onnx in.npy -o out.npy", 1))
        self.assertIn(".npy", self.call("mlp run rgb.onnx in.npy -o out.png", 2))
        self.assertFalse(list(self.folder.glob("out*")))

    def test_images_keep_their_kind_and_their_size_on_paper(self):
        rgb = RANDOM.integers(0, 256, (9, 11, 3), np.uint8)
        Image.fromarray(rgb).save(self.folder / "rgb.png", dpi=(150, 150))
        self.call("mlp run rgb.onnx rgb.png -o out.png")
        np.testing.assert_array_equal(self.pixels("out.png"), doubled(rgb, 0, 1))
        with Image.open(self.folder / "out.png") as image:
            self.assertEqual(round(image.info["dpi"][0]), 300)

        Image.fromarray(rgb[..., 0]).save(self.folder / "grey.png")
        self.call("mlp run luma.onnx grey.png -o out.png")
        np.testing.assert_array_equal(self.pixels("out.png"), doubled(rgb[..., 0], 0, 1))

        self.call("mlp run rgb.onnx rgb.png -o out.npy")
        wanted = doubled(rgb, 0, 1).transpose(2, 0, 1)[None] / 255
        np.testing.assert_allclose(np.load(self.folder / "out.npy"), wanted, atol=1e-6)

    def test_a_luma_network_leaves_the_colour(self):
        Image.new("RGB", (6, 4), (200, 30, 90)).save(self.folder / "red.png")
        self.call("mlp run luma.onnx red.png -o out.png")
        np.testing.assert_array_equal(self.pixels("out.png"), np.full((8, 12, 3), (200, 30, 90)))

    def test_a_bad_file_does_not_stop_a_folder(self):
        (self.folder / "in").mkdir()
        for name, tone in ("a.png", 10), ("c.bmp", 30):
            Image.new("L", (tone, 4), tone).save(self.folder / "in" / name)
        (self.folder / "in/b.png").write_text("no image")
        result = self.call("mlp run luma.onnx in -o out", 1)
        self.assertEqual(result["images"], 2)
        self.assertIn("b.png", result["failures"][0])
        np.testing.assert_array_equal(self.pixels("out/a.png"), np.full((8, 20), 10))
        np.testing.assert_array_equal(self.pixels("out/c.png"), np.full((8, 60), 30))
        self.assertIn("overwrite", self.call("mlp run luma.onnx in -o in", 1))

    @unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg is missing")
    def test_a_video_keeps_its_rate_its_sound_and_its_colour(self):
        def tool(line):
            return subprocess.check_output([*line.split(), "-v", "error"], cwd=self.folder)

        tool("ffmpeg -f lavfi -i color=0xC81E5A:32x16:12:d=0.5 -f lavfi -i sine=d=0.5 in.mp4")
        self.assertEqual(self.call("mlp run luma.onnx in.mp4 -o out.mp4")["frames"], 6)
        video, sound = json.loads(tool("ffprobe -show_streams -of json out.mp4"))["streams"]
        self.assertEqual((video["width"], video["avg_frame_rate"]), (64, "12/1"))
        self.assertEqual(sound["codec_type"], "audio")
        tool("ffmpeg -i out.mp4 -frames:v 1 first.png")
        np.testing.assert_allclose(self.pixels("first.png")[9, 9], (200, 30, 90), atol=6)
        self.assertIn("no video", self.call("mlp run luma.onnx rgb.onnx -o bad.mp4", 1))

    def test_a_table_runs_through_a_network_with_a_skip(self):
        weights = RANDOM.normal(size=(3, 3))
        nodes = [
            node("MatMul", ["x", "w"], ["m"]),
            node("Sin", ["m"], ["s"]),
            node("Add", ["s", "x"], ["y"]),
        ]
        save_network(self.folder / "skip.onnx", ["n", 3], nodes, w=weights)
        rows = RANDOM.normal(size=(600, 3))
        np.savetxt(self.folder / "in.csv", rows, delimiter=",")
        self.assertEqual(self.call("mlp run skip.onnx in.csv -o out.npy")["rows"], 600)
        wanted = np.sin(rows @ weights) + rows
        np.testing.assert_allclose(np.load(self.folder / "out.npy"), wanted, atol=1e-5)

    def test_info_counts_the_arithmetic_and_the_memory(self):
        info = self.call("mlp info rgb.onnx --size 10x20")
        self.assertEqual(
            [one["operation"] for one in info["passes"]], ["convolution", "depth_to_space"]
        )
        self.assertEqual(info["multiply_adds"], 10 * 20 * 3 * 12)
        self.assertEqual(info["passes"][1]["bytes"], 20 * 40 * 3 * 4)

    def test_bench_checks_and_times_a_network(self):
        report = self.call("bench network rgb.onnx --size 70x50 --only cpu --budget 0 --plot c.svg")
        (row,) = report["results"]
        self.assertLess(row["error"], 1e-6)
        self.assertGreater(min(row["seconds"], row["seconds_with_transfers"]), 0)
        self.assertIn("<svg", (self.folder / "c.svg").read_text())


unittest.main()
