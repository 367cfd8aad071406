import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, empty_beside, lent, moved_beside, on_gpu, to_host
from ._cytometry import FilePath, SampleTables, channel_settings, names_of, pass_on, paths_of
from ._estimator import Estimator, classes_named, label_names, row_weights
from ._picture import Picture
from ._settings import Settings

_PlotKind = Literal[
    "umatrix", "hits", "components", "labels", "clusters", "codebook", "tree", "heatmap"
]
_Placing = tuple[NDArray[np.int32], float, float]

_SETTINGS = Settings(_core.Map.settings())


@_SETTINGS.document
class SOM(ClusterMixin, TransformerMixin, Estimator):
    """A self-organising map, trained as by `texelnet som train`.

    `predict` gives each row's best-matching unit, numbered row by row, and `transform` that unit's
    row and column. NaN and masked values are missing cells; a row with no other gets -1. Sparse
    matrices stay sparse. Once it is fitted, the path of a table or an FCS file may stand for rows.

    Parameters
    ----------
    size : units across and down; by default about 5·√rows in all
    cut_off : whether the Gaussian ends at the radius
    start : "pca", "random", or a codebook
    n_clusters : if given, units are joined into so many clusters, which `predict` gives
    linkage : "ward" for connected clusters of like size; "average" keeps large populations whole

    Attributes
    ----------
    codebook_ : the units, of shape (down, across, features), in the scale of the data
    hits_, u_matrix_, clusters_ : of shape (down, across)
    unit_labels_ : the commonest of the labels `y` in each unit, or None, in the same shape
    label_counts_ : a Counter of all the labels of each unit, by its (row, column)
    labels_, quantization_error_, topographic_error_, backend_ : of the training
    """

    _model: _core.Map

    def __init__(
        self,
        size: int | tuple[int, int] | None = None,
        *,
        epochs: int = _SETTINGS["epochs"],
        mode: Literal["batch", "online"] = _SETTINGS["mode"],
        grid: Literal["rectangular", "hexagonal"] = _SETTINGS["grid"],
        topology: Literal["planar", "toroid"] = _SETTINGS["topology"],
        neighbourhood: Literal["gaussian", "bubble"] = _SETTINGS["neighbourhood"],
        sigma: float = _SETTINGS["sigma"],
        cut_off: bool = _SETTINGS["cut_off"],
        radius: float | tuple[float, float] | None = None,
        rate: float | tuple[float, float] | None = None,
        cooling: Literal["linear", "exponential"] = _SETTINGS["cooling"],
        start: Literal["pca", "random"] | NDArray[Any] = _SETTINGS["start"],
        distance: Literal["euclidean", "cosine"] = _SETTINGS["distance"],
        scale: Literal["none", "standard", "range"] = _SETTINGS["scale"],
        n_clusters: int | None = None,
        linkage: Literal["ward", "average"] = "ward",
        random_state: int | np.random.RandomState | None = 0,
        backend: Literal["auto", "cuda", "cpu"] = _SETTINGS["backend"],
        verbose: bool | None = None,
    ) -> None:
        self.size = size
        self.epochs = epochs
        self.mode = mode
        self.grid = grid
        self.topology = topology
        self.neighbourhood = neighbourhood
        self.sigma = sigma
        self.cut_off = cut_off
        self.radius = radius
        self.rate = rate
        self.cooling = cooling
        self.start = start
        self.distance = distance
        self.scale = scale
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.random_state = random_state
        self.backend = backend
        self.verbose = verbose

    def fit(self, X: Array, y: object = None, sample_weight: Array = None) -> "SOM":
        """Train a new map. Labels `y` are kept for each unit, and do not steer the training.

        A row with a `sample_weight` counts as so many rows; such a map is trained on the CPU.
        """
        self._fit(X, y, sample_weight)
        return self

    def partial_fit(self, X: Array, y: object = None, sample_weight: Array = None) -> "SOM":
        """Learn from further rows, in one pass at the last radius; the first call is `fit`.

        In batch mode, each unit becomes the mean of all rows that have reached it. Online, the map
        goes on learning at the last rate, and so follows data that drifts.
        """
        self._fit(X, y, sample_weight, getattr(self, "_model", None))
        return self

    def fit_files(
        self,
        files: FilePath | Iterable[FilePath],
        columns: Sequence[str] | None = None,
        *,
        compensate: bool | FilePath = False,
        transform: str | None = None,
        sample: int | None = None,
    ) -> "SOM":
        """Train on FCS files, tables or folders of them, in bounded memory.

        `columns`, `compensate` and `transform` are those of `read_fcs`, and the map keeps them. By
        default, time and scatter are left out. It trains on at most `sample` random rows, or else
        on as many as fit into 1 GB.
        """
        reading = {"columns": names_of(columns), "sample": sample}
        reading |= channel_settings(compensate, transform)
        with self._progress("training") as progress:
            model, backend, placing, notes = _core.Map.train_on_files(
                self._settings(), paths_of(files), reading, progress
            )
        pass_on(notes)
        self.__dict__.pop("feature_names_in_", None)
        self._adopt(model)
        self._keep(model, backend, placing)
        return self

    def map_files(
        self, files: FilePath | Iterable[FilePath], output: FilePath | None = None
    ) -> SampleTables:
        """Count each file's rows in each cluster, and find the clusters' medians.

        With `output`, each row's unit and cluster are written to that .csv or .tsv file.
        """
        check_is_fitted(self)
        settings = {"backend": self.backend, "output": output and os.fspath(output)}
        with self._progress("mapping") as progress:
            *tables, notes = self._model.map_files(paths_of(files), settings, progress)
        pass_on(notes)
        return SampleTables(*tables)

    def _fit(
        self, X: Array, y: object, weights: Array, earlier: _core.Map | None = None
    ) -> NDArray[np.int32]:
        gpu = self.mode != "online" and weights is None
        if earlier is None:
            rows = self._rows(X, fit=True, gpu=gpu, accept_sparse="csr")
        else:
            rows = self._rows_for_model(X, gpu)
        settings = self._settings()
        if not isinstance(self.start, str):
            start = check_array(to_host(self.start), dtype="f4", order="C", allow_nd=True)
            settings["start"] = start.reshape(-1, start.shape[-1])
        labels, weights = label_names(y, rows.shape[0]), row_weights(weights, rows.shape[0])
        with self._progress("training") as progress:
            trained = _core.Map.train(
                settings, rows, self._columns(), labels, weights, earlier, progress
            )
        return self._keep(*trained)

    def _keep(self, model: _core.Map, backend: str, placing: _Placing) -> NDArray[np.int32]:
        units, self.quantization_error_, self.topographic_error_ = placing
        self._clusters = model.clusters()
        self._model, self.backend_ = model, backend
        self.labels_ = self._labels(units)
        return units

    def _rows_for_model(self, X: Array, gpu: bool = True) -> Array:
        """Compensated and transformed, as the rows of the training files were."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if isinstance(X, str | os.PathLike):
            rows, notes = self._model.read_rows(os.fspath(X))
            pass_on(notes)
            return rows
        if self._model.compensates:
            raise ValueError("this map compensates by all channels, so give it a file's path")
        if self._model.transform != "none":
            return self._model.transformed(self._rows(X, gpu=False))
        return self._rows(X, gpu=gpu, accept_sparse="csr")

    def _place(self, rows: Array) -> tuple[NDArray[np.int32], NDArray[np.float32], float]:
        with self._progress("mapping") as progress:
            return self._model.place(self.__dict__, rows, progress)

    def _winners(self, X: Array) -> Array:
        """Each row's unit, on the device of X."""
        rows = self._rows_for_model(X)
        if not on_gpu(rows):
            return moved_beside(X, self._place(rows)[0])
        winners = empty_beside(rows, (rows.shape[0], 1), "int32")
        self._model.find_winners(lent(rows), lent(winners))
        return winners.ravel()

    def _labels(self, units: Array) -> Array:
        if self._clusters is None:
            return units
        return moved_beside(units, np.append(self._clusters, -1))[units]

    def _positions(self, units: Array) -> Array:
        across, down = self._model.size
        places = np.indices((down, across), np.int32).reshape(2, -1).T
        return moved_beside(units, np.vstack([places, np.full(2, -1, np.int32)]).copy("C"))[units]

    def predict(self, X: Array) -> Array:
        return self._labels(self._winners(X))

    def fit_predict(self, X: Array, y: object = None, sample_weight: Array = None) -> Array:
        return moved_beside(X, self.fit(X, y, sample_weight).labels_)

    def transform(self, X: Array) -> Array:
        return self._positions(self._winners(X))

    def fit_transform(self, X: Array, y: object = None, sample_weight: Array = None) -> Array:
        return moved_beside(X, self._positions(self._fit(X, y, sample_weight)))

    def inverse_transform(self, X: Array) -> Array:
        """The vectors of the units at these rows and columns; NaN for (-1, -1)."""
        check_is_fitted(self)
        places = check_array(to_host(X))
        across, down = self._model.size
        missing = (places == -1).all(axis=1)
        if places.shape[1] != 2 or not np.all(
            missing | ((places % 1 == 0) & (places >= 0) & (places < (down, across))).all(axis=1)
        ):
            raise ValueError(f"X must hold the rows and columns of a {across}x{down} map")
        vectors = self.codebook_[tuple(places.astype(np.intp).T)]
        vectors[missing] = np.nan
        return moved_beside(X, vectors)

    def distances(self, X: Array) -> Array:
        """Each row's distance to its best-matching unit, after scaling; large for outliers."""
        return moved_beside(X, self._place(self._rows_for_model(X))[1])

    def plot(
        self,
        kind: _PlotKind = "umatrix",
        *,
        columns: Sequence[str] | None = None,
        clusters: int | None = None,
        glyph: Literal["star", "pie"] = "star",
    ) -> Picture:
        """Draw the map as `texelnet som plot` does. `clusters` is `n_clusters` by default, or 5."""
        check_is_fitted(self)
        model = self._model
        settings = {
            "kind": kind,
            "columns": names_of(columns),
            "clusters": (model.cluster_count or None) if clusters is None else clusters,
            "linkage": model.linkage,
            "glyph": glyph,
        }
        png, notes = model.draw(settings, "map.png")
        pass_on(notes)
        return Picture(png, lambda name: model.draw(settings, name)[0])

    def score(self, X: Array, y: object = None) -> float:
        """The mean distance to the best unit, negated."""
        return -self._place(self._rows_for_model(X))[2]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(["row", "column"], dtype=object)

    def _on_grid(self, values: NDArray[Any]) -> NDArray[Any]:
        return values.reshape(self._model.size[::-1] + values.shape[1:])

    @property
    def codebook_(self) -> NDArray[np.float32]:
        return self._on_grid(self._model.units())

    @property
    def hits_(self) -> NDArray[np.int64]:
        return self._on_grid(self._model.hits())

    @property
    def u_matrix_(self) -> NDArray[np.float32]:
        return self._on_grid(self._model.u_matrix())

    @property
    def clusters_(self) -> NDArray[np.int64] | None:
        return None if self._clusters is None else self._on_grid(self._clusters)

    def _label_values(self) -> dict[str, Any]:
        names = sorted(set(self._model.labels).union(*self._model.label_counts) - {""})
        return dict(zip(names, classes_named(names).tolist(), strict=True))

    @property
    def unit_labels_(self) -> NDArray[np.object_]:
        values = self._label_values()
        names = self._model.labels or [""] * self.hits_.size
        return self._on_grid(np.array([values.get(name) for name in names], dtype=object))

    @property
    def label_counts_(self) -> dict[tuple[int, int], Counter[Any]]:
        values = self._label_values()
        return {
            divmod(unit, self._model.size[0]): Counter({values[k]: n for k, n in counts.items()})
            for unit, counts in enumerate(self._model.label_counts)
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    @classmethod
    def _from_file(cls, file: bytes) -> "SOM":
        model = _core.Map(file)
        self = cls(
            model.size,
            grid="hexagonal" if model.hexagonal else "rectangular",
            topology="toroid" if model.toroid else "planar",
            distance="cosine" if model.cosine else "euclidean",
            n_clusters=model.cluster_count or None,
            linkage=model.linkage,
        )
        self._adopt(model)
        self._clusters = model.clusters()
        return self
