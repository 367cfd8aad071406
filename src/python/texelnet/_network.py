import json
import os
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import packed, to_host
from ._progress import Progress


class Network:
    """A trained network that runs as a graph of passes, such as an upscaler or a segmenter.

    It stays loaded between calls. Results are NumPy arrays.

    Parameters
    ----------
    path : an ONNX file, a model of ours, or the name of a bundled one
    backend : "auto", "cuda" or "cpu"
        "auto" takes a GPU once a call is long enough to pay for starting it.
    precision : "fp32" or "fp16", for "cuda"
    verbose : whether to show progress; by default, on a terminal or in a notebook
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        backend: Literal["auto", "cuda", "cpu"] = "auto",
        precision: Literal["fp32", "fp16"] = "fp32",
        verbose: bool | None = None,
    ) -> None:
        self.backend, self.precision, self.verbose = backend, precision, verbose
        self._device()
        self._model = _core.GraphNetwork.open(path)

    def __call__(self, batch: ArrayLike) -> NDArray[np.float32]:
        """Run an array in the network's own layout, such as NCHW, with its values as they are."""
        array = np.asarray(to_host(batch))
        if array.dtype.kind not in "biuf":
            raise ValueError(f"the array must hold real numbers, not {array.dtype}")
        with Progress("running", self.verbose) as progress:
            return self._model.run(
                packed(array, "float32"),
                *self._device(),
                lambda shape: np.empty(shape, np.float32),
                progress,
            )

    def run_image(self, image: ArrayLike) -> NDArray[np.uint8]:
        """Run a picture of any size, as `texelnet mlp run` does.

        The picture is a Pillow image or a uint8 array, grey or with a last axis of RGB. The network
        sees it from 0 to 1. A luma network gets luma, and the colour is resized.
        """
        if getattr(image, "mode", None) in ("1", "P", "CMYK", "YCbCr"):
            image = image.convert("RGB")  # type: ignore[union-attr]
        pixels = np.asarray(to_host(image))
        is_grey = pixels.ndim == 2
        if pixels.dtype != np.uint8 or not (is_grey or pixels.shape[2:] == (3,)):
            raise ValueError(
                "the image must be uint8, of shape (height, width) or (height, width, 3); "
                f"it is {pixels.dtype}, of shape {pixels.shape}"
            )
        rgb = np.dstack([pixels] * 3) if is_grey else packed(pixels, "uint8")
        with Progress("running", self.verbose) as progress:
            result = self._model.run_rgb(rgb, *self._device(), progress)
        return result[..., 1].copy() if self._model.gives_grey(is_grey) else result

    def info(self, size: tuple[int, int] | None = None) -> dict[str, Any]:
        """What `texelnet mlp info --json` says, for an input of this width and height."""
        return dict(json.loads(self._model.facts("{}x{}".format(*size) if size else "")))

    def _device(self) -> tuple[str, bool]:
        if self.backend not in ("auto", "cuda", "cpu"):
            raise ValueError(f"backend must be 'auto', 'cuda' or 'cpu', not {self.backend!r}")
        if self.precision not in ("fp32", "fp16"):
            raise ValueError(f"precision must be 'fp32' or 'fp16', not {self.precision!r}")
        return self.backend, self.precision == "fp16"
