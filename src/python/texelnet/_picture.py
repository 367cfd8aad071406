import os
from collections.abc import Callable

from . import _core


class Picture:
    """A drawing of a map, which a notebook shows inline."""

    def __init__(self, png: bytes, draw: Callable[[str], bytes]) -> None:
        self._png, self._draw = png, draw

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as .png or .svg."""
        _core.write_file(path, self._draw(os.fspath(path)))

    def _repr_png_(self) -> bytes:
        return self._png
