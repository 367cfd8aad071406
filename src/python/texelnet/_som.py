from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, moved_beside, to_host
from ._estimator import Estimator
from ._settings import Settings

_SETTINGS = Settings(_core.Map.settings())


@_SETTINGS.document
class SOM(ClusterMixin, TransformerMixin, Estimator):
    """A self-organising map, trained as by `texelnet som train`.

    `predict` gives each row's best-matching unit, numbered row by row, and `transform` that unit's
    row and column. NaN and masked values are missing cells; a row with no other gets -1. Sparse
    matrices stay sparse.

    Parameters
    ----------
    size : units across and down; by default about 5·√rows in all
    cut_off : whether the Gaussian ends at the radius
    start : "pca", "random", or a codebook
    n_clusters : if given, units are joined into so many connected clusters, which `predict` gives

    Attributes
    ----------
    codebook_ : the units, of shape (down, across, features), in the scale of the data
    hits_, u_matrix_, clusters_ : of shape (down, across)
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
        self.random_state = random_state
        self.backend = backend
        self.verbose = verbose

    def fit(self, X: Array, y: object = None) -> "SOM":
        self._fit(X)
        return self

    def _fit(self, X: Array) -> NDArray[np.int32]:
        rows = self._rows(X, fit=True, gpu=self.mode != "online", accept_sparse="csr")
        settings = self._settings()
        if not isinstance(self.start, str):
            start = check_array(to_host(self.start), dtype="f4", order="C", allow_nd=True)
            settings["start"] = start.reshape(-1, start.shape[-1])
        with self._progress("training") as progress:
            model, self.backend_, placing = _core.Map.train(
                settings, rows, self._columns(), progress
            )
        units, self.quantization_error_, self.topographic_error_ = placing
        self._clusters = model.clusters()
        self._model = model
        self.labels_ = self._labels(units)
        return units

    def _place(self, X: Array) -> tuple[NDArray[np.int32], float, float]:
        rows = self._rows(X, accept_sparse="csr")
        with self._progress("mapping") as progress:
            return self._model.place(self.__dict__, rows, progress)

    def _labels(self, units: NDArray[np.int32]) -> NDArray[Any]:
        return units if self._clusters is None else np.append(self._clusters, -1)[units]

    def _positions(self, units: NDArray[np.int32]) -> NDArray[np.int32]:
        across, down = self._model.size
        places = np.indices((down, across), np.int32).reshape(2, -1).T
        return np.append(places, np.full((1, 2), -1, np.int32), axis=0).take(units, axis=0)

    def predict(self, X: Array) -> Array:
        units = self._place(X)[0]
        return moved_beside(X, self._labels(units))

    def fit_predict(self, X: Array, y: object = None) -> Array:
        return moved_beside(X, self.fit(X).labels_)

    def transform(self, X: Array) -> Array:
        return moved_beside(X, self._positions(self._place(X)[0]))

    def fit_transform(self, X: Array, y: object = None) -> Array:
        return moved_beside(X, self._positions(self._fit(X)))

    def score(self, X: Array, y: object = None) -> float:
        """The mean distance to the best unit, negated."""
        return -self._place(X)[1]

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
        )
        self._adopt(model)
        self._clusters = model.clusters()
        return self
