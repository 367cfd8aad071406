#!/usr/bin/env python3
"""Times texelnet beside PyTorch and ONNX Runtime, in one run on one machine.

    tools/peers.py extract|mlp [--device cuda|cpu] [--texelnet build/texelnet]

Needs torch, numpy, pillow and safetensors; on the CPU, onnx and onnxruntime too. Peers get their
data already on the device, in the type and layout that they like best, and CUDA graphs.
"""

import argparse
import io
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peer_timing import Work, bench, gpu_seconds, print_heading, print_row, wall_seconds
from PIL import Image
from safetensors import safe_open

ASSETS = Path(__file__).resolve().parent.parent / "assets"
SHAPES = [(16, 64, 64, 3), (64, 128, 128, 10), (784, 256, 10)]
TYPES = {"fp32": torch.float32, "tf32": torch.float32, "fp16": torch.float16}


class Convolutions(torch.nn.Module):
    """The window as one 11 x 11 convolution, which is zero between the taps."""

    def __init__(self, taps: list[list[int]], tensors: dict[str, Any], units: int) -> None:
        super().__init__()
        self.first = torch.nn.Conv2d(1, units, 11)
        self.second = torch.nn.Conv2d(units, 1, 1)
        for parameter in self.parameters():
            parameter.requires_grad_(False).zero_()
        used = len(tensors["0.bias"])
        for i, (_, x, y) in enumerate(taps):
            self.first.weight[:used, 0, y + 5, x + 5] = tensors["0.weight"][:, i]
        self.first.bias[:used] = tensors["0.bias"]
        self.second.weight[0, :used, 0, 0] = tensors["2.weight"][0]
        self.second.bias[:] = tensors["2.bias"]

    def forward(self, padded: Any) -> Any:
        return self.second(self.first(padded).sigmoid()) > 0


class Windows(torch.nn.Module):
    """The taps gathered into a matrix, and two products."""

    def __init__(self, taps: list[list[int]], tensors: dict[str, Any]) -> None:
        super().__init__()
        self.taps = taps
        self.register_buffer("w1", tensors["0.weight"])
        self.register_buffer("b1", tensors["0.bias"][:, None])
        self.register_buffer("w2", tensors["2.weight"].T)
        self.register_buffer("b2", tensors["2.bias"])

    def forward(self, padded: Any) -> Any:
        height, width = padded.shape[2] - 10, padded.shape[3] - 10
        planes = [padded[0, 0, 5 + y :, 5 + x :][:height, :width] for _, x, y in self.taps]
        hidden = torch.addmm(self.b1, self.w1, torch.stack(planes).flatten(1)).sigmoid()
        return ((hidden * self.w2).sum(0) + self.b2).reshape(1, 1, height, width) > 0


def in_strips(run: Callable[[Any], Any], padded: Any, rows: int = 16) -> Any:
    """Keeps a CPU's hidden values in its cache."""
    tops = range(0, padded.shape[2] - 10, rows)
    return np.concatenate([run(padded[:, :, top : top + rows + 10]) for top in tops], axis=2)


def compiled(module: Any) -> Any:
    """Tuning takes most of a minute, so it is kept for the type that the device is fastest in."""
    torch.compiler.reset()
    return torch.compile(module, mode="max-autotune-no-cudagraphs")


def onnx_runner(module: Any, padded: Any) -> Callable[[Any], Any]:
    import onnxruntime

    file = io.BytesIO()
    axes = {"page": {2: "rows"}}
    torch.onnx.export(
        module, (padded,), file, input_names=["page"], dynamic_axes=axes, dynamo=False
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file.getvalue(), options)
    return lambda page: session.run(None, {"page": page.numpy()})[0]


def page_peers(device: str) -> Iterator[tuple[str, Work]]:
    with safe_open(ASSETS / "paper.safetensors", "pt") as file:
        taps = json.loads(file.metadata()["taps"])
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        tensors["2.bias"] -= torch.tensor(float(file.metadata()["threshold"])).logit()
    grey = np.pad(np.asarray(Image.open(ASSETS / "page.jpg").convert("L")), 5, "edge")
    for precision in ["fp32", "fp16"] if device == "cuda" else ["fp32"]:
        page = (torch.from_numpy(grey)[None, None] / 128 - 1).to(device, TYPES[precision])
        forms = {
            "two conv2d": Convolutions(taps, tensors, 30),
            "two conv2d, 32 channels last": Convolutions(taps, tensors, 32).to(
                memory_format=torch.channels_last
            ),
            "gather and matmul": Windows(taps, tensors),
        }
        for form, module in forms.items():
            module.to(device, TYPES[precision])
            yield f"PyTorch {precision}, {form}", partial(module, page)
            if precision == "fp16" or device == "cpu":
                yield f"torch.compile {precision}, {form}", partial(compiled(module), page)
            if device == "cpu":
                run = onnx_runner(module, page)
                yield f"PyTorch, {form}, in strips", partial(in_strips, module, page)
                yield f"ONNX Runtime, {form}", partial(run, page)
                yield f"ONNX Runtime, {form}, in strips", partial(in_strips, run, page)


def fused_relu(layers: list[Any], rows: Any) -> Any:
    """cuBLASLt adds the bias and the ReLU inside the product."""
    for layer in layers[:-1]:
        rows = torch._addmm_activation(layer.bias, rows, layer.weight.T)
    return layers[-1](rows)


def table_peers(shape: tuple[int, ...], device: str) -> Iterator[tuple[str, Work]]:
    for precision in TYPES if device == "cuda" else ["fp32"]:
        torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        where = {"device": device, "dtype": TYPES[precision]}
        rows = torch.randn(1_000_000, shape[0], **where)
        layers = [torch.nn.Linear(a, b, **where) for a, b in zip(shape, shape[1:], strict=False)]
        parts = [part for layer in layers for part in (layer, torch.nn.ReLU(inplace=True))]
        module = torch.nn.Sequential(*parts[:-1])
        yield f"PyTorch {precision}", partial(module, rows)
        yield f"PyTorch {precision}, ReLU in the product", partial(fused_relu, layers, rows)
        if precision == "fp16" or device == "cpu":
            yield f"torch.compile {precision}", partial(compiled(module), rows)


def print_ours(texelnet: str, *arguments: str) -> None:
    report = bench(texelnet, *arguments)
    print_heading(f"{report['title']}; {report['devices'][0]['name']}")
    for row in report["results"]:
        print_row(f"texelnet {row['path']} {row.get('shape', '')}", row["seconds"])


def compare_pages(texelnet: str, device: str, seconds: Callable[[Work], float]) -> None:
    print_ours(texelnet, "extract", "--only", "cuda,gl" if device == "cuda" else "cpu")
    with tempfile.TemporaryDirectory() as folder:
        command = [texelnet, "extract", str(ASSETS / "page.jpg"), "-qo", f"{folder}/mask.png"]
        command += ["--model", "paper"]
        for backend in ["cuda", "gl-compute", "gl-passes", "auto"] if device == "cuda" else ["cpu"]:
            whole = partial(subprocess.check_call, [*command, "--backend", backend])
            print_row(f"the whole command, {backend}", wall_seconds(whole, 3))
        ours = ~np.asarray(Image.open(f"{folder}/mask.png"))
    timed = []
    for label, work in page_peers(device):
        if (torch.as_tensor(work()).cpu().numpy()[0, 0] != ours).mean() > 0.002:
            raise SystemExit(f"{label} gives another mask")
        timed.append((seconds(work), label, work))
        print_row(label, timed[-1][0])
    if device == "cpu":  # A shared machine's speed drifts, so the two best take turns.
        _, label, work = min(timed)
        ratios = sorted(
            seconds(work) / bench(texelnet, "extract", "--only", "cpu")["results"][0]["seconds"]
            for _ in range(9)
        )
        print(f"\nIn nine turns with {label}, texelnet was {ratios[4]:.2f} times as fast ", end="")
        print(f"in the median, and from {ratios[0]:.2f} to {ratios[-1]:.2f} times.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["extract", "mlp"])
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--texelnet", default="build/texelnet")
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    seconds: Callable[[Work], float] = gpu_seconds if arguments.device == "cuda" else wall_seconds

    if arguments.job == "extract":
        compare_pages(arguments.texelnet, arguments.device, seconds)
    else:
        for shape in SHAPES:
            name = "-".join(map(str, shape))
            print_ours(arguments.texelnet, "mlp", "--shape", name, "--only", arguments.device)
            for label, work in table_peers(shape, arguments.device):
                print_row(label, seconds(work))
    print(f"\nPyTorch {torch.__version__}, {torch.get_num_threads()} CPU threads")


if __name__ == "__main__":
    main()
