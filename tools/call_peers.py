#!/usr/bin/env python3
"""Times whole calls of the Python package on a GPU, beside the strongest peers, in one run.

    tools/call_peers.py maps | networks | fashion [--fashion FOLDER]

Needs texelnet and torch, and for maps flash-kmeans. Each time is the median wall time of a call,
with a synchronise before and after.
"""

import argparse
import gzip
import statistics
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from mixtures import mixture
from peer_timing import Work

from texelnet import MLP, SOM

EPOCHS = 10
MAPS = [(60_000, 784, 50), (4_000_000, 32, 32), (1_000_000, 128, 64), (10_000_000, 16, 10)]
NETWORKS = [(16, 64, 64, 3), (64, 128, 128, 10), (96, 64, 64, 1)]


def call_milliseconds(work: Work, repeats: int = 7) -> float:
    samples = []
    for _ in range(2 + repeats):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        samples.append(1e3 * (time.perf_counter() - start))
    return statistics.median(samples[2:])


class FlashMap:
    """A batch map from flash-kmeans' kernels, in fp16. Its winners are not exact."""

    def __init__(self, side: int) -> None:
        from flash_kmeans import assign_euclid_triton, centroid_update_triton

        self.assign = assign_euclid_triton.euclid_assign_triton
        self.update = centroid_update_triton.triton_centroid_update_sorted_euclid
        places = torch.cartesian_prod(torch.arange(side), torch.arange(side)).cuda().float()
        self.side, self.spans = side, torch.cdist(places, places)
        self.units = torch.empty(0)

    @staticmethod
    def prepared(rows: Any) -> tuple[torch.Tensor, torch.Tensor]:
        x = torch.as_tensor(rows).cuda().half()[None]
        return x, torch.linalg.vector_norm(x, dim=-1, dtype=torch.float32).square()

    def fit(self, rows: Any) -> tuple[torch.Tensor, torch.Tensor]:
        x, lengths = self.prepared(rows)
        units = x[:, : self.side**2].clone()
        for radius in np.linspace(self.side / 2, 1, EPOCHS):
            sums = torch.zeros_like(units, dtype=torch.float32)
            counts = torch.zeros(units.shape[:2], dtype=torch.int32, device="cuda")
            winners = self.assign(x, units, lengths)
            self.update(
                x, winners, units, centroid_sums=sums, centroid_cnts=counts, calculate_new=False
            )
            weights = torch.exp(-2 * (self.spans / radius) ** 2) * (self.spans <= radius)
            reached = weights @ counts[0, :, None].float()
            units = torch.where(reached > 0, weights @ sums[0] / reached, units).half()
        self.units = units
        return self.assign(x, units, lengths).cpu(), units.cpu()

    def predict(self, rows: torch.Tensor) -> Any:
        x, lengths = self.prepared(rows)
        return self.assign(x, self.units, lengths)


def compare_maps() -> None:
    torch.backends.cuda.matmul.allow_tf32 = True
    print("Milliseconds, texelnet / flash-kmeans\n")
    print("| rows x columns, map | fit, GPU rows | fit, NumPy rows | predict | PCA start adds |")
    print("|---" * 5 + "|")
    for count, columns, side in MAPS:
        rows = mixture(count, columns)
        resident = torch.from_numpy(rows).cuda()
        ours, theirs = SOM(side, epochs=EPOCHS, start="random"), FlashMap(side)
        pairs = [
            [call_milliseconds(partial(getattr(model, call), given)) for model in (ours, theirs)]
            for call, given in (("fit", resident), ("fit", rows), ("predict", resident))
        ]
        # With no epochs, the different work of training from each start does not count.
        starts = [SOM(side, epochs=0, start="pca"), SOM(side, epochs=0, start="random")]
        pca, random = (call_milliseconds(partial(model.fit, resident)) for model in starts)
        cells = " | ".join(f"{a:.3g} / {b:.3g}" for a, b in pairs)
        print(
            f"| {count:,} x {columns}, {side}x{side} | {cells} | {pca - random:.1f} |", flush=True
        )


def compare_networks() -> None:
    print("Milliseconds to predict 2^20 rows of fp32 on the GPU\n")
    print("| network | texelnet fp16 | texelnet fp32 | torch.compile fp16 |")
    print("|---" * 4 + "|")
    for shape in NETWORKS:
        rows = torch.randn(1 << 20, shape[0], device="cuda")
        ours = MLP(shape[1:-1], task="regress", epochs=1).fit(rows[:999], rows[:999, : shape[-1]])
        calls = [partial(ours.set_params, precision=precision) for precision in ("fp16", "fp32")]
        times = [call_milliseconds(partial(choose().predict, rows), 200) for choose in calls]
        layers = [torch.nn.Linear(a, b) for a, b in zip(shape, shape[1:], strict=False)]
        stack = torch.nn.Sequential(
            *[part for one in layers for part in (one, torch.nn.ReLU())][:-1]
        )
        stack.cuda().half().requires_grad_(False)
        theirs = torch.compile(lambda x, stack=stack: stack(x.half()).float(), dynamic=False)
        times.append(call_milliseconds(partial(theirs, rows), 200))
        cells = " | ".join(f"{one:.3f}" for one in times)
        print(f"| {'-'.join(map(str, shape))} | {cells} |", flush=True)


def read_fashion(folder: Path, split: str) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
    def read(kind: str, header: int) -> npt.NDArray[Any]:
        file = gzip.decompress((folder / f"{split}-{kind}-ubyte.gz").read_bytes())
        return np.frombuffer(file, np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784).astype(np.float32), read("labels-idx1", 8)


def compare_precisions(folder: Path) -> None:
    training, test = read_fashion(folder, "train"), read_fashion(folder, "t10k")
    print("| precision | test accuracy %, seeds 0 to 2 | mean | seconds for fit |")
    print("|---" * 4 + "|")
    for precision in ("fp32", "fp16"):
        scores, seconds = [], []
        for seed in range(3):
            model = MLP(backend="cuda", random_state=seed).set_params(precision=precision)
            start = time.perf_counter()
            model.fit(*training)
            seconds.append(time.perf_counter() - start)
            scores.append(100 * model.score(*test))
        each = ", ".join(f"{score:.2f}" for score in scores)
        print(f"| {precision} | {each} | {np.mean(scores):.2f} | {np.median(seconds):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["maps", "networks", "fashion"])
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist")
    arguments = parser.parse_args()
    if arguments.what == "maps":
        compare_maps()
    elif arguments.what == "networks":
        compare_networks()
    else:
        compare_precisions(arguments.fashion)
    print(f"\n{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")


if __name__ == "__main__":
    main()
