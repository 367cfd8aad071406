"""Clocks and tables for the comparisons with other libraries."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

import torch

Work = Callable[[], Any]


def wall_seconds(work: Work, repeats: int = 7) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median([once() for _ in range(2 + repeats)][2:])


def gpu_seconds(work: Work) -> float:
    """Replays a graph of ten runs, so that Python's overhead does not count."""
    for _ in range(3):
        work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(10):
            work()
    samples = []
    for _ in range(15):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        samples.append(start.elapsed_time(end) / 1e4)
    return float(statistics.median(samples))


def print_heading(title: str) -> None:
    print(f"\n{title}\n\n| {'path':<58} |        ms |\n| {'-' * 58} | --------: |")


def print_row(label: str, seconds: float) -> None:
    print(f"| {label:<58} | {1e3 * seconds:9.4g} |", flush=True)


def bench(texelnet: str, *arguments: str) -> Any:
    return json.loads(subprocess.check_output([texelnet, "bench", *arguments, "--json"]))
