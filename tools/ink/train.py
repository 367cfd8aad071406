"""Trains the network for a given time, and writes checkpoint.pt and ink.onnx to a folder.

If the folder already holds a checkpoint, training goes on from it.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ink.material import Material
from ink.network import InkNetwork
from ink.onnx_export import write_onnx
from ink.onnx_import import load_onnx
from ink.optimiser import Optimiser
from ink.sample_pool import SamplePool, SampleWorkers

# A missed pixel of ink costs this many times as much as a wrongly marked one.
INK_WEIGHT = 1.25
# In this last share of the time, batch normalisation uses fixed statistics, as the ONNX file does.
FROZEN_SHARE = 0.25
CHECKPOINT_SECONDS = 20


def losses(network: InkNetwork, rgb: Tensor, ink: Tensor, picture: Tensor) -> Tensor:
    """The cross-entropy of ink, 1 less each sample's soft F-measure, and that of pictures."""
    with torch.autocast(rgb.device.type, torch.bfloat16, enabled=rgb.is_cuda, cache_enabled=False):
        logits = network(rgb)
    ink_logits, picture_logits = (plane.float() for plane in logits.unbind(1))
    entropy = functional.binary_cross_entropy_with_logits
    found = ink_logits.sigmoid()
    f_measure = (2 * (found * ink).sum((1, 2)) + 500) / ((found + ink).sum((1, 2)) + 500)
    ink_entropy = entropy(ink_logits, ink, 1 + (INK_WEIGHT - 1) * ink)
    return torch.stack(
        [ink_entropy, 0.5 * (1 - f_measure.mean()), 0.3 * entropy(picture_logits, picture)]
    )


def as_cuda_graph(step: Callable[[], None]) -> Callable[[], None]:
    """Launching a step's small kernels one by one would take longer than running them."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


class Trainer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.checkpoint = options.output / "checkpoint.pt"
        saved = torch.load(self.checkpoint, "cpu") if self.checkpoint.exists() else {}
        self.steps: int = saved.get("steps", 0)
        self.first_step = self.steps
        self.seconds: float = saved.get("seconds", 0)
        material = Material(options.material, options.hold_out)
        workers = SampleWorkers(material, options.pool, options.workers, options.seed + self.steps)

        torch.manual_seed(options.seed + self.steps)
        torch.backends.cudnn.benchmark = True
        torch.set_float32_matmul_precision("high")
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = InkNetwork().to(self.device, memory_format=torch.channels_last)
        self.optimiser = Optimiser(self.network, self.device)
        if saved:
            self.network.load_state_dict(saved["network"])
            self.optimiser.restore(saved["optimiser"])
        self.pool = SamplePool(workers, self.device)
        if options.start and not saved:
            load_onnx(self.network, options.start, self.pool.batch(4 * options.batch)[0])
        self.mean_losses = torch.zeros(3, device=self.device)

    def step(self) -> None:
        self.network.zero_grad()
        parts = losses(self.network, *self.pool.batch(self.options.batch))
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimiser.step()
        self.mean_losses.lerp_(parts.detach(), 0.005)

    def save(self) -> None:
        if not self.mean_losses.isfinite().all():
            raise SystemExit("The training diverged. The last checkpoint is kept.")
        state = {"network": self.network.state_dict(), "optimiser": self.optimiser.state()}
        partial = self.options.output / "partial"
        torch.save(state | {"steps": self.steps, "seconds": self.seconds}, partial)
        partial.replace(self.checkpoint)
        write_onnx(self.network, partial)
        partial.replace(self.options.output / "ink.onnx")
        parts = " ".join(f"{loss:.4f}" for loss in self.mean_losses.tolist())
        made = f"{self.steps} steps, {self.pool.copied} new samples"
        print(f"{self.seconds:.0f} s, {made}, losses {parts}", flush=True)

    def run(self) -> None:
        self.train_until((1 - FROZEN_SHARE) * self.options.seconds)
        self.network.eval()
        self.train_until(self.options.seconds)

    def train_until(self, end: float) -> None:
        self.optimiser.rate.zero_()  # Capturing a graph takes a few steps.
        step = as_cuda_graph(self.step) if self.device.type == "cuda" else self.step
        saved_at = self.seconds
        start = time.monotonic() - self.seconds
        while self.seconds < end:
            # The rate rises over the first steps, holds, and falls to nothing at the end.
            rising = (self.steps - self.first_step + 4) / 300
            falling = (1 - self.seconds / self.options.seconds) / 0.6
            self.optimiser.rate.fill_(self.options.rate * min(rising, falling, 1))
            for _ in range(4):
                step()
                self.steps += 1
            self.pool.refresh()
            self.mean_losses.cpu()  # This waits for the device, so that the clock is true.
            self.seconds = time.monotonic() - start
            if self.seconds > saved_at + CHECKPOINT_SECONDS:
                self.save()
                saved_at = self.seconds
        self.save()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("material", type=Path, help="The folder of fonts, photographs and scans")
    add("output", type=Path, help="The folder for the checkpoint and the ONNX file")
    add("--seconds", type=float, default=600, help="The time to train for, earlier runs included")
    add("--start", type=Path, help="An ONNX file of this network, to go on from its weights")
    add("--rate", type=float, default=3e-3, help="The greatest learning rate")
    add("--hold-out", nargs="+", default=[], help="Leave out scans whose names hold these words")
    add("--batch", type=int, default=8, help="The crops in one step")
    add("--pool", type=int, default=6144, help="The samples kept at a time, of 2 MB each")
    add("--workers", type=int, default=os.cpu_count(), help="The processes that make samples")
    add("--seed", type=int, default=0)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    Trainer(options).run()


if __name__ == "__main__":
    main()
