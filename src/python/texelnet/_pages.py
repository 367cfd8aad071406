import atexit
import functools
import json
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, empty_beside, lent, moved_beside, on_gpu, packed, to_host, type_name
from ._progress import Progress

_Path = str | os.PathLike[str]
_Precision = Literal["fp32", "fp16"] | None


class PageWarning(UserWarning):
    """A page needs a look, because text may have been lost from it."""


@dataclass(frozen=True)
class PageResult:
    """All that `process_page` finds. A box is a dict of "x", "y", "width" and "height".

    Attributes
    ----------
    mask : black text on white
    grey : the same with the scan's soft edges, which OCR prefers
    probability : the network's output, if it was asked for
    regions : boxes in reading order, each with its "polygon" and the boxes of its "lines"
    pictures : boxes
    warnings : each a "message" and the boxes of its "places"
    """

    mask: NDArray[np.uint8]
    grey: NDArray[np.uint8]
    probability: NDArray[np.float32] | None
    regions: list[dict[str, Any]]
    pictures: list[dict[str, int]]
    warnings: list[dict[str, Any]]


@functools.lru_cache(maxsize=4)
def _cached_extractor(
    model: str, backend: str, precision: str, probability: bool, _process: int, _changed: int
) -> _core.Extractor:
    """A forked process lacks its parent's threads, and a model's file may be written anew."""
    return _core.Extractor(model, backend, precision, probability)


atexit.register(_cached_extractor.cache_clear)


def _precision_name(precision: _Precision) -> str:
    if precision not in (None, "fp32", "fp16"):
        raise ValueError(f"precision must be 'fp32' or 'fp16', not {precision!r}")
    return precision or ""


def _extractor(model: _Path, backend: str, precision: _Precision, exact: bool) -> _core.Extractor:
    model = os.fspath(model)
    name = _precision_name(precision)
    changed = 0 if model in ("ink", "paper") else os.stat(model).st_mtime_ns
    return _cached_extractor(model, backend, name, exact, os.getpid(), changed)


def _eight_bits(image: Array) -> Array:
    name = type_name(image)
    if name == "uint8":
        return packed(image, name)
    if name == "uint16":
        return packed(packed(image, "int32") >> 8, "uint8")
    if not name.startswith(("bool", "float", "bfloat", "int", "uint")):
        raise TypeError(f"an image holds real numbers, not {name}")
    values = packed(image, "float32")
    low, high = float(values.min()), float(values.max())
    if not 0 <= low <= high <= 255:
        raise ValueError(f"tones must be from 0 to 1, or to 255, but are from {low} to {high}")
    return packed(values * (255 if high <= 1 else 1) + 0.5, "uint8")


def _grey_on_gpu(image: Array) -> Array:
    """The same sums as on the host."""
    if image.shape[2] == 1:
        return packed(image[..., 0], "uint8")
    values = packed(image, "int32")
    if image.shape[2] != 3:
        values = 255 - ((255 - values[..., :-1]) * values[..., -1:] + 127) // 255
    if image.shape[2] == 2:
        return packed(values[..., 0], "uint8")
    luma = 19595 * values[..., 0] + 38470 * values[..., 1] + 7471 * values[..., 2]
    return packed((luma + 32768) >> 16, "uint8")


def _page(image: Array) -> Array:
    """A path as a string, or else bytes of the shape (height, width, channels)."""
    if isinstance(image, str | os.PathLike):
        os.stat(image)  # for Python's own error
        return os.fsdecode(image)
    if getattr(image, "mode", "") == "I" and image.getextrema()[1] > 255:
        image = image.convert("I;16")  # Pillow opens a 16-bit PGM as 32 bits.
    if getattr(image, "mode", "L") not in ("L", "RGB", "I;16", "I;16B", "I", "F"):
        image = image.convert("RGBA") if hasattr(image, "getbands") else image  # Pillow's
    if not on_gpu(image):
        image = np.asarray(to_host(image))
    if 0 in image.shape or not (image.ndim == 2 or image.ndim == 3 and image.shape[2] <= 4):
        raise ValueError(
            f"an image has the shape (height, width) or (height, width, 1 to 4), "
            f"not {tuple(image.shape)}"
        )
    return _eight_bits(image[..., None] if image.ndim == 2 else image)


def extract(
    image: Array,
    *,
    output: Literal["mask", "grey", "probability"] = "mask",
    model: _Path = "ink",
    backend: str = "auto",
    precision: _Precision = None,
    guard: bool = True,
    verbose: bool | None = None,
) -> Array:
    """Lift the text out of a scanned page, as `texelnet extract` does.

    Parameters
    ----------
    image : a path, a Pillow image, or an array of NumPy, PyTorch or CuPy
        Of shape (height, width), or with a last axis of grey and alpha, RGB or RGBA. uint16 runs
        to 65535; other types to 255, or to 1 if no tone is greater.
    output : "mask", "grey" or "probability"
        Black text on white, as uint8; the same with soft edges, which OCR prefers; or the
        network's output, as float32.
    model : "ink", "paper" or a path
    backend : one of the program's
        "auto" takes a GPU if there is one. The model stays loaded for the next call.
    precision : "fp32" or "fp16", for "cuda"
    guard : whether to keep strokes as deep as the page's own ink, whatever the network says
    verbose : whether to show progress; by default, on a terminal or in a notebook

    Returns
    -------
    An array of shape (height, width): on the GPU of `image` if it has one, and else NumPy's.

    Warns
    -----
    PageWarning, if text may have been lost. `process_page` tells where.
    """
    if output not in ("mask", "grey", "probability"):
        raise ValueError(f"output must be 'mask', 'grey' or 'probability', not {output!r}")
    page = _page(image)
    exact = output == "probability"
    extractor = _extractor(model, backend, precision, exact)
    is_resident = on_gpu(page) and backend in ("auto", "cuda") and extractor.stays_on_gpu()
    if is_resident and output != "grey":
        page = _grey_on_gpu(page)
        mask = empty_beside(page, page.shape, "uint8")
        probability = empty_beside(page, page.shape, "float32") if exact else None
        extractor.on_gpu(lent(page), lent(mask), lent(probability))
        return probability if exact else mask
    with Progress("extracting", verbose) as progress:
        mask, grey, probability, layout = extractor.on_host(
            to_host(page), bool(guard), output == "grey", False, progress
        )
    for warning in json.loads(layout)["warnings"]:
        warnings.warn(warning["message"], PageWarning, stacklevel=2)
    outputs: dict[str, Array] = {"mask": mask, "grey": grey, "probability": probability}
    return moved_beside(page, outputs[output])


def process_page(
    image: Array,
    *,
    model: _Path = "ink",
    backend: str = "auto",
    precision: _Precision = None,
    guard: bool = True,
    probability: bool = False,
    verbose: bool | None = None,
) -> PageResult:
    """Find a page's mask, grey page, text regions, pictures and warnings in one go.

    The parameters are those of `extract`. With `probability`, the network's output is kept too.
    The arrays of the result are NumPy's.
    """
    page = to_host(_page(image))
    extractor = _extractor(model, backend, precision, bool(probability))
    with Progress("extracting", verbose) as progress:
        mask, grey, values, layout = extractor.on_host(page, bool(guard), True, True, progress)
    return PageResult(mask, grey, values if probability else None, **json.loads(layout))


def extract_files(
    inputs: _Path | Iterable[_Path],
    output: _Path,
    *,
    format: Literal["png", "tif", "pdf"] | None = None,
    grey: bool = False,
    keep_pictures: bool = False,
    guard: bool = True,
    regions: _Path | None = None,
    overlay: _Path | None = None,
    probability: _Path | None = None,
    dpi: int | None = None,
    resume: bool = False,
    model: _Path = "ink",
    backend: str = "auto",
    precision: _Precision = None,
    verbose: bool | None = None,
) -> dict[str, Any]:
    """Turn images, TIFFs, PDFs and folders into a book or a folder of masks, on all cores.

    This is `texelnet extract`, and the parameters are its options. It returns what `--json` prints.
    A bad page does not stop the others: it is named in "failures", and in a `PageWarning`, as is
    each of the "pages_to_check".
    """
    options = locals() | {"precision": _precision_name(precision)}
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    with Progress("extracting", verbose) as progress:
        return _checked_report(_core.extract_files(paths, options, progress))


def clean(
    inputs: _Path | Iterable[_Path],
    output: _Path,
    *,
    mode: Literal["layers", "whiten", "grey", "mask"] = "layers",
    language: str = "eng",
    ocr: bool = True,
    turn: bool = True,
    deskew: bool = True,
    crop: bool = True,
    drop_blank: bool = False,
    pdfa: bool = False,
    text: _Path | None = None,
    report: _Path | None = None,
    dpi: int | None = None,
    resume: bool = False,
    model: _Path = "ink",
    backend: str = "auto",
    verbose: bool | None = None,
) -> dict[str, Any]:
    """Turn scans and photographs into a small, straight, searchable PDF, or a folder of them.

    This is `texelnet clean`, and the parameters are its options. It returns what `--json` prints,
    and warns as `extract_files` does.
    """
    options = dict(locals())
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    with Progress("cleaning", verbose) as progress:
        return _checked_report(_core.clean_files(paths, output, options, progress))


def _checked_report(text: str) -> dict[str, Any]:
    """Parses a job's report, and warns its caller of all in it that needs a look."""
    report: dict[str, Any] = json.loads(text)
    for message in (
        report["failures"]
        + report["notes"]
        + [
            f"{page['input']}, page {page['page']}: {warning['message']}"
            for page in report["pages_to_check"]
            for warning in page["warnings"]
        ]
    ):
        warnings.warn(message, PageWarning, stacklevel=3)
    return report
