"""Small seeded networks, a picture, and onnxruntime's answers, for the tests in real hosts."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

try:
    import numpy as np
    import onnx
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper
    from PIL import Image
except ImportError as missing:
    print(f"skipping: {missing}")
    sys.exit(77)

LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class Network:
    """An ONNX graph whose methods add nodes, and return the names of their outputs."""

    def __init__(self, channels: int) -> None:
        self.channels, self.nodes, self.tensors = channels, [], []
        self.random = np.random.default_rng(channels)

    def constant(self, values) -> str:
        name = f"constant{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes) -> str:
        name = f"</script>\n//!HOOK planted{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def conv(self, x: str, inputs: int, outputs: int, taps: int, stride: int = 1) -> str:
        weights = self.random.normal(0, 1.5 / (taps * inputs**0.5), (outputs, inputs, taps, taps))
        biases = self.constant(self.random.normal(0, 0.1, outputs))
        window = {"pads": [taps // 2] * 4, "strides": [stride] * 2}
        return self.node("Conv", x, self.constant(weights), biases, **window)

    def save(self, path: Path, output: str) -> None:
        shape = [1, self.channels, "height", "width"]
        graph = helper.make_graph(
            self.nodes,
            "planted",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self.tensors,
        )
        opsets = [helper.make_opsetid("", 17)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)


def run_onnx(path: Path, image: np.ndarray) -> np.ndarray:
    session = onnxruntime.InferenceSession(path)
    return session.run(None, {"x": image.transpose(2, 0, 1)[None]})[0][0].transpose(1, 2, 0)


def upscaler(path: Path, picture: np.ndarray) -> np.ndarray:
    """Triples the size of the luma. The colour is resized linearly."""
    net = Network(1)
    x = net.node("Relu", net.conv("x", 1, 10, 3))
    x = net.node("DepthToSpace", net.conv(x, 10, 9, 3), blocksize=3)
    net.save(path, net.node("Sigmoid", x))
    luma = run_onnx(path, picture @ LUMA[:, None])
    planes = [Image.fromarray(plane) for plane in picture.transpose(2, 0, 1)]
    colour = np.dstack([p.resize(luma.shape[1::-1], Image.Resampling.BILINEAR) for p in planes])
    return colour + luma - colour @ LUMA[:, None]


def unet(path: Path, picture: np.ndarray) -> np.ndarray:
    """Takes only even sides. It has a mean over the picture, and too many weights for literals."""
    net = Network(3)
    down = net.node("Relu", net.conv("x", 3, 36, 3, stride=2))
    down = net.conv(net.node("Tanh", net.conv(down, 36, 36, 3)), 36, 6, 1)
    down = net.node("Mul", down, net.node("Sigmoid", net.node("GlobalAveragePool", down)))
    up = net.node("Resize", down, "", net.constant([1, 1, 2, 2]), mode="linear")
    x = net.node("Relu", net.conv(net.node("Concat", up, "x", axis=1), 9, 8, 3))
    net.save(path, net.node("Sigmoid", net.conv(x, 8, 3, 1)))
    height, width = picture.shape[:2]
    padded = np.pad(picture, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    return run_onnx(path, padded)[:height, :width]


def check_host(suffix: str, show: Callable[[Path, Path, tuple[int, int]], Image.Image]) -> None:
    """`show` runs an export on a picture, and is told the result's width and height."""
    noise = np.random.default_rng(0).integers(0, 256, (45, 67, 3), np.uint8)
    for make in (upscaler, unet):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            model, picture = Path(folder, "network.onnx"), Path(folder, "picture.png")
            Image.fromarray(noise).save(picture)
            wanted = 255 * make(model, noise.astype(np.float32) / 255).clip(0, 1)
            assert wanted.std() > 15, wanted.std()
            export = model.with_suffix(suffix)
            subprocess.check_call([sys.argv[1], "mlp", "export", model, "-o", export])
            assert "planted" not in export.read_text()
            found = np.array(show(export, picture, wanted.shape[1::-1]).convert("RGB"))
            assert found.shape == wanted.shape, (found.shape, wanted.shape)
            error = np.abs(found - wanted).max()
            print(f"{make.__name__}: {error:.2f} of 255 at most")
            # Bytes are rounded, and mpv keeps its planes in half precision.
            assert error < (1.5 if suffix == ".hook" else 0.6)
