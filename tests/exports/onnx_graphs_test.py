"""Checks `texelnet mlp run` and `mlp export` against ONNX Runtime, on random networks for images.

A range of seeds may follow the program's path.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
    import onnx
    import onnxruntime
    from onnx_graphs import random_network
except ImportError as error:
    print(f"skipping: {error}")
    sys.exit(77)


def runtime_output(path, values):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(path, options)
    return session.run(None, {session.get_inputs()[0].name: values})[0]


def texelnet(*arguments):
    done = subprocess.run([sys.argv[1], "mlp", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def require_close(got, want, what):
    assert got.shape == want.shape, f"{what} has the shape {got.shape}, not {want.shape}"
    error = np.abs(got - want).max()
    assert error <= 1e-4 * np.abs(want).max() + 1e-6, f"{what} is off by {error}"


def check(model, values, folder):
    source, exported, given, ours = (folder / x for x in ("a.onnx", "b.onnx", "x.npy", "y.npy"))
    onnx.save(model, source)
    np.save(given, values)
    want = runtime_output(source, values)
    texelnet("run", source, given, "-o", ours, "--backend", "cpu")
    require_close(np.load(ours), want, "the output")
    texelnet("export", source, "-o", exported)
    onnx.checker.check_model(exported)
    require_close(runtime_output(exported, values), want, "the export's output")


failures = 0
with tempfile.TemporaryDirectory() as scratch:
    for seed in range(*map(int, sys.argv[2:] or [40])):
        model, values = random_network(seed)
        try:
            check(model, values, Path(scratch))
        except AssertionError as failure:
            failures += 1
            print(f"seed {seed}: {failure}", *(node.op_type for node in model.graph.node))
sys.exit(1 if failures else 0)
