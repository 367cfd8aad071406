"""Times image networks in PyTorch, in onnxruntime and in texelnet, one after the other.

Usage: network_peers.py [--threads 2,16] [--compile-seconds 600] NET.onnx:WIDTHxHEIGHT...
PyTorch runs each network in a CUDA graph: as it is, compiled, and compiled with max-autotune; in
fp16, and in fp32 without TF32. onnxruntime and our `cpu` get the same threads. It prints one JSON
object a line. It needs numpy, onnx, onnxruntime and torch, and networks in NCHW.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx.reference import ReferenceEvaluator
from torch.nn import functional

Operator = Callable[..., Any]
VARIANTS = [("fp16", "default"), ("fp16", "max-autotune-no-cudagraphs"), ("fp32", "default")]
PLAIN: dict[str, Operator] = {
    "Add": torch.add,
    "Sub": torch.sub,
    "Mul": torch.mul,
    "Relu": torch.relu,
    "Sigmoid": torch.sigmoid,
}


@dataclass
class Network:
    file: Path
    width: int
    height: int

    @staticmethod
    def parse(text: str) -> "Network":
        file, size = text.rsplit(":", 1)
        width, height = map(int, size.split("x"))
        return Network(Path(file), width, height)

    def picture(self) -> Any:
        channels = onnx.load(self.file).graph.input[0].type.tensor_type.shape.dim[1].dim_value
        shape = (1, channels, self.height, self.width)
        return np.random.default_rng(0).random(shape, dtype=np.float32)

    def session(self, threads: int) -> Callable[[Any], Any]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(self.file, options, ["CPUExecutionProvider"])
        return lambda picture: session.run(None, {session.get_inputs()[0].name: picture})[0]

    def report(self, **row: Any) -> None:
        print(json.dumps({"network": self.file.stem, **row}), flush=True)


def operator_for(node: onnx.NodeProto, constants: list[Any]) -> tuple[Operator, int]:
    """The call that a PyTorch user would write, and how many of the node's inputs it takes."""
    given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    stride, pads = given.get("strides", 1), given.get("pads", [0] * 4)
    match node.op_type:
        case "Conv":
            return partial(functional.conv2d, stride=stride, padding=pads[:2]), len(node.input)
        case "AveragePool":
            size, ceil = given["kernel_shape"], pads[:2] != pads[2:]
            counted = bool(given.get("count_include_pad"))
            return lambda x: functional.avg_pool2d(x, size, stride, pads[:2], ceil, counted), 1
        case "Resize":
            mode = "bilinear" if given.get("mode") == b"linear" else "nearest"
            scale = float(constants[2][-1])
            return lambda x: functional.interpolate(x, scale_factor=scale, mode=mode), 1
        case "Slice":  # Only to cut an enlarged plane to the size of its skip.
            height, width = constants[2].tolist()
            return lambda x: x[:, :, :height, :width], 1
        case "Clip":
            low, high = float(constants[1]), float(constants[2])
            return lambda x: x.clamp(low, high), 1
        case "DepthToSpace":
            block = given["blocksize"]
            return lambda x: functional.pixel_shuffle(x, block), 1
        case "ReduceMean":  # Only over the channels.
            return lambda x: x.mean(1, True), 1
        case "Concat":
            return lambda *planes: torch.cat(planes, 1), len(node.input)
    return PLAIN[node.op_type], len(node.input)


class Translation(torch.nn.Module):
    """An ONNX file for inputs like `example`, with its arithmetic on shapes folded."""

    def __init__(self, file: Path, example: Any, layout: Any) -> None:
        super().__init__()
        graph = onnx.load(file).graph
        known: dict[str, Any] = {t.name: onnx.numpy_helper.to_array(t) for t in graph.initializer}
        planes = {graph.input[0].name: example}
        self.input, self.output = graph.input[0].name, graph.output[0].name
        self.steps: list[tuple[Operator, list[str | int], str]] = []
        self.weights = torch.nn.ParameterList()
        for node in graph.node:
            if node.op_type == "Shape" and node.input[0] in planes:
                known[node.output[0]] = np.array(planes[node.input[0]].shape)
            elif all(name in known for name in node.input):
                feeds = {name: known[name] for name in node.input}
                known[node.output[0]] = list(ReferenceEvaluator(node).run(None, feeds))[0]
            else:
                call, count = operator_for(node, [known.get(name) for name in node.input])
                reads = [
                    name if name in planes else self.keep(known[name], example, layout)
                    for name in node.input[:count]
                ]
                self.steps.append((call, reads, node.output[0]))
                planes[node.output[0]] = self.take_step(call, reads, planes)

    def keep(self, array: Any, like: Any, layout: Any) -> int:
        tensor = torch.tensor(array).to(like)
        tensor = tensor.to(memory_format=layout) if tensor.dim() == 4 else tensor
        self.weights.append(torch.nn.Parameter(tensor, requires_grad=False))
        return len(self.weights) - 1

    def take_step(self, call: Operator, reads: list[str | int], planes: dict[str, Any]) -> Any:
        return call(*[planes[r] if isinstance(r, str) else self.weights[r] for r in reads])

    def forward(self, picture: Any) -> Any:
        planes = {self.input: picture}
        for call, reads, name in self.steps:
            planes[name] = self.take_step(call, reads, planes)
        return planes[self.output]


def capture(module: Any, picture: Any) -> tuple[Any, Any]:
    """A CUDA graph of one run, and the tensor that it writes."""
    for _ in range(3):
        module(picture)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = module(picture)
    return graph, output


def seconds_on_gpu(work: Callable[[], Any]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000


def seconds_on_host(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def torch_worker(network: Network, precision: str, mode: str, parent: Any) -> None:
    """Workers compile side by side, but take turns to choose cuDNN's kernels and to be timed."""

    def await_turn() -> None:
        torch.cuda.synchronize()
        parent.send(None)
        parent.recv()

    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    values = network.picture()
    wanted = network.session(2)(values)
    picture = torch.tensor(values, dtype=torch.half if precision == "fp16" else torch.float).cuda()
    functional.conv2d(picture, picture[:, :, :3, :3])  # Loads cuDNN.
    await_turn()
    torch.backends.cudnn.benchmark = True
    layouts = [torch.contiguous_format] * (precision == "fp32") + [torch.channels_last]
    pictures = [picture.to(memory_format=layout) for layout in layouts]
    modules = [Translation(network.file, *pair) for pair in zip(pictures, layouts, strict=True)]
    graphs = {
        f"uncompiled, {layout}": capture(module, own)
        for layout, module, own in zip(layouts, modules, pictures, strict=True)
    }
    await_turn()
    compiled = torch.compile(modules[0].eval(), mode=mode, fullgraph=True, dynamic=False)
    graphs[f"compiled, {mode}"] = capture(compiled, pictures[0])
    await_turn()
    for method, (graph, output) in graphs.items():
        seconds = statistics.median(seconds_on_gpu(graph.replay) for _ in range(200))
        error = np.abs(output.float().cpu().numpy() - wanted).max() / np.abs(wanted).max()
        network.report(
            path=f"torch {precision}", method=method, seconds=seconds, error=float(error)
        )
    await_turn()


def time_torch(networks: list[Network], compile_seconds: float) -> None:
    os.environ["TORCHINDUCTOR_FREEZING"] = "1"
    context = multiprocessing.get_context("spawn")
    workers = []
    for network in networks:
        for precision, mode in VARIANTS:
            pipe, other_end = context.Pipe()
            arguments = (network, precision, mode, other_end)
            process = context.Process(target=torch_worker, args=arguments)
            process.start()
            other_end.close()
            workers.append(
                (process, pipe, partial(network.report, path=f"torch {precision}"), mode)
            )

    def answers(pipe: Any, seconds: float) -> bool:
        try:
            return bool(pipe.poll(max(seconds, 0))) and pipe.recv() is None
        except EOFError:
            return False

    def advance(starts: bool, in_turn: bool) -> None:
        deadline = time.monotonic() + compile_seconds
        for _, pipe, _, _ in workers if starts and not in_turn else []:
            pipe.send(None)
        for worker in list(workers):
            process, pipe, report, mode = worker
            if in_turn:
                pipe.send(None)
            if not answers(pipe, deadline - time.monotonic()):
                report(method=f"compiled, {mode}", note="it failed, or ran out of time")
                process.kill()
                workers.remove(worker)

    advance(starts=False, in_turn=False)
    for in_turn in (True, False, True):
        advance(starts=True, in_turn=in_turn)
    for process, _, _, _ in workers:
        process.kill()


def time_ours(program: Path, network: Network, path: str, threads: int) -> None:
    """In a new process, so that the time to the first result includes the driver's start."""
    size = f"{network.width}x{network.height}"
    command = [program, "bench", "network", network.file, "--size", size, "--only", path, "--json"]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
    done = subprocess.run(list(map(str, command)), env=environment, stdout=subprocess.PIPE)
    for row in json.loads(done.stdout).get("results", []):
        network.report(threads=threads, **row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="+", type=Network.parse)
    parser.add_argument(
        "--program", type=Path, default=Path(__file__).parents[1] / "build/texelnet"
    )
    parser.add_argument("--threads", default="2,16")
    parser.add_argument("--compile-seconds", type=float, default=600)
    arguments = parser.parse_args()
    counts = [int(count) for count in arguments.threads.split(",")]
    for network in arguments.networks:
        for path in ("cuda fp16", "cuda fp32", "gl-compute", "gl-fragment", "gl-passes"):
            time_ours(arguments.program, network, path, max(counts))
        for threads in counts:
            run = partial(network.session(threads), network.picture())
            seconds = statistics.median(seconds_on_host(run) for _ in range(9))
            del run  # Its threads would keep spinning.
            network.report(path="onnxruntime", threads=threads, seconds=seconds)
            time_ours(arguments.program, network, "cpu", threads)
    if torch.cuda.is_available():
        time_torch(arguments.networks, arguments.compile_seconds)


if __name__ == "__main__":
    main()
