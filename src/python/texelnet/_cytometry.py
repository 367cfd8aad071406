import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

FilePath = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class FCS:
    """The cells of a cytometer's file.

    Attributes
    ----------
    values : a row for each cell, and a column for each channel
    channels, markers : the name of each column, and what it measures; "" if the file does not say
    keywords : the file's text, with the names in upper case
    """

    values: NDArray[np.float32]
    channels: list[str]
    markers: list[str]
    keywords: dict[str, str] = field(repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.values.astype(dtype or np.float32, copy=bool(copy))


@dataclass(frozen=True, eq=False)
class SampleTables:
    """What `SOM.map_files` finds. Without `n_clusters`, each unit is a cluster.

    Attributes
    ----------
    samples, columns : the names of the files, and of the map's markers or columns
    counts, shares : a row for each sample, and a column for each cluster
    medians : a row for each cluster, and a column for each of `columns`
    """

    samples: list[str]
    columns: list[str]
    counts: NDArray[np.int64]
    shares: NDArray[np.float64]
    medians: NDArray[np.float64]


def read_fcs(
    path: FilePath,
    columns: Sequence[str] | None = None,
    *,
    compensate: bool | FilePath = False,
    transform: str | None = None,
    stored: bool = False,
) -> FCS:
    """Read an FCS 2.0, 3.0 or 3.1 file.

    Parameters
    ----------
    columns : channels or markers, in the order that is wanted; by default, all channels
    compensate : True for the file's own spillover matrix, or the path of a table with one
    transform : "logicle", "arcsinh" or "arcsinh:COFACTOR"; time and scatter stay linear
    stored : leaves the values of a logarithmic amplifier as they are stored
    """
    values, channels, markers, keywords, notes = _core.read_fcs(
        path, names_of(columns), channel_settings(compensate, transform), stored
    )
    pass_on(notes)
    return FCS(values, channels, markers, keywords)


def channel_settings(compensate: bool | FilePath, transform: str | None) -> dict[str, Any]:
    table = "file" if compensate is True else os.path.abspath(compensate) if compensate else None
    return {"compensate": table, "transform": transform}


def names_of(columns: Iterable[str] | None) -> list[str]:
    return [columns] if isinstance(columns, str) else [] if columns is None else list(columns)


def paths_of(files: FilePath | Iterable[FilePath]) -> list[str]:
    return [os.fspath(one) for one in ([files] if isinstance(files, str | os.PathLike) else files)]


def pass_on(notes: list[str]) -> None:
    """What the program prints as notes, Python gives as warnings."""
    for note in notes:
        warnings.warn(note, stacklevel=3)
