import os
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array

_Path = str | os.PathLike[str]
_Report = Callable[[int, int], None]
_Settings = dict[str, Any]
_Placing = tuple[NDArray[np.int32], float, float]

version: str

def native_seconds() -> float: ...
def downloaded_bytes() -> int: ...
def kind_of(file: bytes, /) -> str: ...
def write_file(path: _Path, file: bytes, /) -> None: ...
def read_page(path: _Path, /) -> NDArray[np.uint8]: ...
def read_fcs(
    path: _Path, columns: list[str], settings: _Settings, stored: bool, /
) -> tuple[NDArray[np.float32], list[str], list[str], dict[str, str], list[str]]: ...
def clean_files(
    inputs: list[_Path], output: _Path, options: dict[str, Any], report: _Report, /
) -> str: ...
def extract_files(inputs: list[_Path], options: dict[str, Any], report: _Report, /) -> str: ...

class Extractor:
    def __init__(
        self, model: _Path, backend: str, precision: str, probability: bool, /
    ) -> None: ...
    def on_host(
        self, image: Array, guard: bool, grey: bool, regions: bool, report: _Report, /
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.float32], str]: ...
    def stays_on_gpu(self) -> bool: ...
    def on_gpu(self, page: Array, mask: Array, probability: Array, /) -> None: ...

class _Model:
    def __init__(self, file: bytes, /) -> None: ...
    def encode(self) -> bytes: ...
    @staticmethod
    def settings() -> dict[str, tuple[Any, str]]: ...
    width: int

class Network(_Model):
    columns: list[str]
    classes: list[str]
    outputs: int
    @staticmethod
    def train(
        settings: _Settings,
        rows: Array,
        targets: NDArray[np.float32],
        columns: list[str],
        classes: list[str],
        report: _Report,
        /,
    ) -> tuple[Network, str, int]: ...
    def run(self, settings: _Settings, rows: Array, outputs: Array, report: _Report, /) -> None: ...
    def layers(self) -> list[tuple[NDArray[np.float32], NDArray[np.float32], str]]: ...

class GraphNetwork:
    @staticmethod
    def open(path: _Path, /) -> GraphNetwork: ...
    @staticmethod
    def is_one(file: bytes, /) -> bool: ...
    def run(
        self,
        batch: NDArray[np.float32],
        backend: str,
        fp16: bool,
        empty: Callable[[list[int]], NDArray[np.float32]],
        report: _Report,
        /,
    ) -> NDArray[np.float32]: ...
    def run_rgb(
        self, rgb: NDArray[np.uint8], backend: str, fp16: bool, report: _Report, /
    ) -> NDArray[np.uint8]: ...
    def gives_grey(self, input_is_grey: bool, /) -> bool: ...
    def facts(self, size: str, /) -> str: ...

class Map(_Model):
    columns: list[str]
    size: tuple[int, int]
    hexagonal: bool
    toroid: bool
    cosine: bool
    cluster_count: int
    linkage: Literal["ward", "average"]
    compensates: bool
    transform: str
    labels: list[str]
    label_counts: list[dict[str, int]]
    @staticmethod
    def train(
        settings: _Settings,
        rows: Array,
        columns: list[str],
        labels: list[str],
        weights: NDArray[np.float32],
        earlier: Map | None,
        report: _Report,
        /,
    ) -> tuple[Map, str, _Placing]: ...
    @staticmethod
    def train_on_files(
        settings: _Settings, paths: list[str], reading: _Settings, report: _Report, /
    ) -> tuple[Map, str, _Placing, list[str]]: ...
    def map_files(
        self, paths: list[str], settings: _Settings, report: _Report, /
    ) -> tuple[Any, ...]: ...
    def read_rows(self, path: str, /) -> tuple[NDArray[np.float32], list[str]]: ...
    def transformed(self, rows: NDArray[np.float32], /) -> NDArray[np.float32]: ...
    def draw(self, settings: _Settings, name: str, /) -> tuple[bytes, list[str]]: ...
    def place(
        self, settings: _Settings, rows: Array, report: _Report, /
    ) -> tuple[NDArray[np.int32], NDArray[np.float32], float]: ...
    def find_winners(self, rows: Array, winners: Array, /) -> None: ...
    def clusters(self) -> NDArray[np.int64] | None: ...
    def units(self) -> NDArray[np.float32]: ...
    def hits(self) -> NDArray[np.int64]: ...
    def u_matrix(self) -> NDArray[np.float32]: ...

class Classifier(_Model):
    columns: list[str]
    classes: list[str]
    @staticmethod
    def train(
        settings: _Settings,
        rows: Array,
        labels: NDArray[np.intp],
        columns: list[str],
        classes: list[str],
        report: _Report,
        /,
    ) -> tuple[Classifier, str]: ...
    def classify(
        self, settings: _Settings, rows: Array, report: _Report, /
    ) -> NDArray[np.int64]: ...
    def counts(self) -> NDArray[np.int64]: ...
    def prototypes(self) -> NDArray[np.float32]: ...

class Graph(_Model):
    @staticmethod
    def train(
        settings: _Settings,
        points: NDArray[np.float64],
        is_frame: bool,
        earlier: Graph | None,
        report: _Report,
        /,
    ) -> tuple[Graph, str, NDArray[np.int32], float, int]: ...
    def ids(self) -> NDArray[np.int64]: ...
    def nearest(self, settings: _Settings, points: Array, /) -> tuple[NDArray[np.int32], float]: ...
    def write(self, path: _Path, /) -> None: ...
    def nodes(self) -> NDArray[np.float64]: ...
    def edges(self) -> NDArray[np.int32]: ...
    def components(self) -> NDArray[np.int32]: ...
