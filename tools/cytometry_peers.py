#!/usr/bin/env python3
"""Compares the recipe of docs/cytometry.md with flowsom: clusters, time and memory.

    tools/cytometry_peers.py clusters DATA      # the folder with ff.fcs and samusik_subset.csv
    tools/cytometry_peers.py time FOLDER        # of FCS files from tools/make_fcs.py

Needs the Python package, the program on the PATH, and flowsom from PyPI.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import texelnet

SEEDS = range(1, 6)
CLUSTERS = 6


def compare_clusters(data: Path) -> None:
    import anndata
    import flowsom

    markers = ["CD8", "TCRyd", "TCRb", "NK1/1", "CD4", "CD19", "CD3"]
    gates = pd.read_csv(data / "gating_result.csv", header=None)[0]
    marrow = pd.read_csv(data / "samusik_subset.csv")
    print("| set | clusters | texelnet | from random starts | flowsom |\n|---|---|---|---|---|")
    for name, cells, labels, clusters in [
        ("spleen", texelnet.read_fcs(data / "ff.fcs", markers).values, gates, 10),
        ("marrow", marrow.drop(columns="label").to_numpy("f4"), marrow["label"], 24),
    ]:
        gated = (labels != "Unlabeled").to_numpy()
        scores = []
        for seed in SEEDS:
            ours = texelnet.SOM(
                10, sigma=0.4, n_clusters=clusters, linkage="average", random_state=seed
            )
            found = [ours.fit_predict(cells), ours.set_params(start="random").fit_predict(cells)]
            theirs = flowsom.FlowSOM(anndata.AnnData(cells), n_clusters=clusters, seed=seed)
            found.append(theirs.metacluster_labels)
            scores.append([adjusted_rand_score(labels[gated], one[gated]) for one in found])
        figures = (f"{s.mean():.3f} ({s.min():.2f} to {s.max():.2f})" for s in np.array(scores).T)
        print(f"| {name} | {clusters} | {' | '.join(figures)} |")


def our_time(folder: Path, backend: str) -> tuple[float, float]:
    """The seconds of both commands, and the greater of their peaks of memory in GB."""
    train = ["train", "-o", "map", "--size", "10x10", "--sigma", "0.4", str(folder.resolve())]
    train += ["--compensate", "--transform", "arcsinh:150"]
    count = ["map", "map", str(folder.resolve()), "--clusters", str(CLUSTERS), "--linkage"]
    count += ["average", "--shares", "shares.csv", "--medians", "medians.csv"]
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryDirectory() as work:
        for words in (train, count):
            child = subprocess.Popen(["texelnet", "som", *words, "-q", "-b", backend], cwd=work)
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                raise SystemExit("texelnet failed")
            peak = max(peak, usage.ru_maxrss)
    return time.perf_counter() - start, peak * 1024 / 1e9


def flowsom_time(files: list[Path]) -> float:
    """NumPy compensates and transforms for it, which is faster than its own tools."""
    import anndata
    import flowsom

    start = time.perf_counter()
    samples = []
    for path in files:
        sample = flowsom.io.read_FCS(str(path))
        spillover = sample.uns["meta"]["spill"].to_numpy("f4")
        samples.append(np.arcsinh(sample.X[:, 2:] @ np.linalg.inv(spillover) / 150))
    found = flowsom.FlowSOM(anndata.AnnData(np.vstack(samples)), n_clusters=CLUSTERS, seed=1)
    of_cells = np.repeat(range(len(files)), [len(sample) for sample in samples])
    pd.crosstab(of_cells, found.metacluster_labels, normalize="index")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["clusters", "time"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--no-peer", action="store_true", help="for more cells than it can hold")
    arguments = parser.parse_args()
    if arguments.what == "clusters":
        compare_clusters(arguments.folder)
        return
    seconds, memory = our_time(arguments.folder, arguments.backend)
    print(f"texelnet: {seconds:.2f} s, {memory:.2f} GB")
    if not arguments.no_peer:
        files = sorted(arguments.folder.glob("*.fcs"))
        flowsom_time(files[:1])  # Numba compiles its loops in this run.
        print(f"flowsom: {flowsom_time(files):.2f} s")


if __name__ == "__main__":
    main()
