"""The few things that we do to a caller's arrays, whichever library they are from."""

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A NumPy array, or one of PyTorch or CuPy on a GPU.
Array = Any

_CUDA, _CUDA_MANAGED = 2, 13  # DLPack's kinds of device


def _torch_of(array: Array) -> Any:
    torch = sys.modules.get("torch")
    return torch if torch is not None and isinstance(array, torch.Tensor) else None


def _cupy() -> Any:
    import cupy

    return cupy


def on_gpu(array: Array) -> bool:
    if isinstance(array, np.ndarray):
        return False
    if _torch_of(array):
        return bool(array.is_cuda)
    device = getattr(type(array), "__dlpack_device__", None)
    return device is not None and device(array)[0] in (_CUDA, _CUDA_MANAGED)


class _LentTensor:
    """DLPack's protocol for a GPU's tensor. PyTorch's own takes longer than a small network."""

    def __init__(self, tensor: Array) -> None:
        self._tensor = tensor

    def __len__(self) -> int:
        return int(self._tensor.shape[0])

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._tensor.get_device()

    def __dlpack__(self, stream: int) -> Any:
        torch = sys.modules["torch"]
        if stream != -1:  # The call blocks anyway, so the host may do the waiting.
            torch.cuda.current_stream(self._tensor.get_device()).synchronize()
        return torch.utils.dlpack.to_dlpack(self._tensor)


def lent(array: Array) -> Array:
    """A packed array, in the form that is quickest for `_core` to borrow."""
    return _LentTensor(array) if _torch_of(array) else array


def to_host(array: Array) -> Array:
    """A tensor or a GPU's array as NumPy's; anything else as it is. Masked values become NaN."""
    if np.ma.is_masked(array) and array.dtype.kind in "biuf":
        return array.astype(np.float64).filled(np.nan)
    if torch := _torch_of(array):
        return (array.float() if array.dtype == torch.bfloat16 else array).numpy(force=True)
    return _cupy().asnumpy(array) if on_gpu(array) else array


def packed(array: Array, dtype: str) -> Array:
    """In this type and with no gaps, on its own device. It is copied only if it has to be."""
    if isinstance(array, np.ndarray):
        array = np.asarray(array, dtype, order="C")
        return array if array.flags.aligned else array.copy()
    if torch := _torch_of(array):
        if array.dtype is getattr(torch, dtype) and not array.requires_grad:
            return array.contiguous()
        return array.detach().to(getattr(torch, dtype)).contiguous()
    return _cupy().ascontiguousarray(array, dtype)


def type_name(array: Array) -> str:
    return _name_of(array.dtype)


@functools.cache
def _name_of(dtype: Any) -> str:
    return str(dtype.name) if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")


def empty_beside(array: Array, shape: tuple[int, ...], dtype: str) -> Array:
    if isinstance(array, np.ndarray):
        return np.empty(shape, dtype)
    if torch := _torch_of(array):
        return array.new_empty(shape, dtype=getattr(torch, dtype))
    with array.device:
        return _cupy().empty(shape, dtype)


def moved_beside(array: Array, values: NDArray[Any]) -> Array:
    """Numbers go to the GPU of `array`, if it has one."""
    if not on_gpu(array) or values.dtype.kind not in "biuf":
        return values
    if torch := _torch_of(array):
        return torch.from_numpy(values).to(array.device)
    with _cupy().cuda.Device(array.__dlpack_device__()[1]):
        return _cupy().asarray(values)
