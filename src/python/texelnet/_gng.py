import os
import warnings
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, moved_beside
from ._estimator import Estimator
from ._settings import Settings

_SETTINGS = Settings(_core.Graph.settings())
_GRAPH_FORMATS = (".ply", ".graphml")


@_SETTINGS.document
class GNG(ClusterMixin, Estimator):
    """Growing Neural Gas, which learns a graph from points as `texelnet gng fit` does.

    `predict` gives each point's nearest node, so `components_[predict(X)]` gives its piece of the
    graph.

    Parameters
    ----------
    random_state : the seed of the signals

    Attributes
    ----------
    nodes_, edges_ : the positions, and pairs of their numbers
    node_ids_ : a number for each node, which it keeps from one `partial_fit` to the next
    components_ : the connected piece of each node
    labels_, rms_error_, backend_ : of the training
    """

    _model: _core.Graph

    def __init__(
        self,
        nodes: int | None = None,
        *,
        mode: Literal["exact", "paper", "batch"] = _SETTINGS["mode"],
        error: float | None = None,
        settle: int = _SETTINGS["settle"],
        insert_every: int = _SETTINGS["insert_every"],
        max_age: int = _SETTINGS["max_age"],
        winner_rate: float = _SETTINGS["winner_rate"],
        neighbour_rate: float = _SETTINGS["neighbour_rate"],
        alpha: float = _SETTINGS["alpha"],
        beta: float | None = None,
        utility: float = _SETTINGS["utility"],
        keep_strays: bool = _SETTINGS["keep_strays"],
        random_state: int | np.random.RandomState | None = 0,
        backend: Literal["auto", "cuda", "cpu"] = _SETTINGS["backend"],
        verbose: bool | None = None,
    ) -> None:
        self.nodes = nodes
        self.mode = mode
        self.error = error
        self.settle = settle
        self.insert_every = insert_every
        self.max_age = max_age
        self.winner_rate = winner_rate
        self.neighbour_rate = neighbour_rate
        self.alpha = alpha
        self.beta = beta
        self.utility = utility
        self.keep_strays = keep_strays
        self.random_state = random_state
        self.backend = backend
        self.verbose = verbose

    def fit(self, X: Array, y: object = None) -> "GNG":
        points = self._rows(X, fit=True, gpu=False, dtype="float64", ensure_min_samples=2)
        return self._learn(points, False, None)

    def partial_fit(self, X: Array, y: object = None) -> "GNG":
        """Follow one more frame of points, as `texelnet gng track` does, on the CPU.

        The first frame grows the graph. Nodes that are no longer needed move to where they are, by
        GNG-U with a `utility` of 3 unless another is given. Such a node gets a new id.
        """
        earlier = getattr(self, "_model", None)
        points = self._rows(X, fit=earlier is None, gpu=False, dtype="float64")
        return self._learn(points, True, earlier)

    def _learn(self, points: Array, is_frame: bool, earlier: _core.Graph | None) -> "GNG":
        with self._progress("growing") as progress:
            self._model, self.backend_, self.labels_, self.rms_error_, strays = _core.Graph.train(
                self._settings(), points, is_frame, earlier, progress
            )
        if strays:
            warnings.warn(
                f"points far from all others are not learnt, {strays} in all; see keep_strays",
                stacklevel=3,
            )
        return self

    def _nearest(self, X: Array) -> tuple[NDArray[np.int32], float]:
        points = self._rows(X, dtype="float64")
        return self._model.nearest(self.__dict__, points)

    def predict(self, X: Array) -> Array:
        return moved_beside(X, self._nearest(X)[0])

    def fit_predict(self, X: Array, y: object = None) -> Array:
        return moved_beside(X, self.fit(X).labels_)

    def score(self, X: Array, y: object = None) -> float:
        """The RMS distance to the nearest node, negated."""
        return -self._nearest(X)[1]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as the program does. `texelnet.load` opens it again."""
        if Path(path).suffix.lower() in _GRAPH_FORMATS:
            warnings.warn("save writes a model; export_graph writes PLY or GraphML", stacklevel=2)
        super().save(path)

    def export_graph(self, path: str | os.PathLike[str]) -> None:
        """Write the nodes and edges as .ply or .graphml, for other programs."""
        check_is_fitted(self)
        if Path(path).suffix.lower() not in _GRAPH_FORMATS:
            raise ValueError(f"{path}: the name must end in .ply or .graphml")
        self._model.write(path)

    @property
    def nodes_(self) -> NDArray[np.float64]:
        return self._model.nodes()

    @property
    def node_ids_(self) -> NDArray[np.int64]:
        ids = self._model.ids()
        return ids if len(ids) else np.arange(len(self.nodes_))

    @property
    def edges_(self) -> NDArray[np.int32]:
        return self._model.edges()

    @property
    def components_(self) -> NDArray[np.int32]:
        return self._model.components()

    @classmethod
    def _from_file(cls, file: bytes) -> "GNG":
        model = _core.Graph(file)
        self = cls(len(model.nodes()))
        self._adopt(model)
        return self
