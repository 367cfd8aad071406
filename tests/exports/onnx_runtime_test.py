"""Checks that ONNX Runtime agrees with `texelnet mlp run` on what `mlp export` writes."""

import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
    import onnxruntime
except ImportError as error:
    print(f"skipping: {error}")
    sys.exit(77)

texelnet = sys.argv[1]
fixtures = Path(__file__).parent.parent / "fixtures"
models = ["paper", fixtures / "stored/mlp-1.safetensors", fixtures / "foreign/torch-extras.onnx"]
for model in models:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.check_call([texelnet, "mlp", "export", model, "-o", f"{folder}/m.onnx"])
        session = onnxruntime.InferenceSession(f"{folder}/m.onnx")
        shape = (500, session.get_inputs()[0].shape[1])
        rows = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
        np.save(f"{folder}/rows.npy", rows)
        run = [texelnet, "mlp", "run", model, f"{folder}/rows.npy", "-o", f"{folder}/ours.npy"]
        subprocess.check_call(run)
        theirs = session.run(["output"], {"input": rows})[0]
        np.testing.assert_allclose(np.load(f"{folder}/ours.npy"), theirs, rtol=0, atol=1e-5)
