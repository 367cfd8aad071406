from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from . import _core
from ._arrays import Array, moved_beside, to_host
from ._estimator import Estimator, classes_named
from ._settings import Settings

_SETTINGS = Settings(_core.Classifier.settings())


@_SETTINGS.document
class KohonenClassifier(ClassifierMixin, Estimator):
    """One Kohonen network for each class, trained as by `texelnet kohonen train`.

    Parameters
    ----------
    random_state : the seed of the first prototypes, and of GLVQ's batches

    Attributes
    ----------
    classes_, counts_ : the classes, and the prototypes that each has
    prototypes_ : class after class, taken back through `pca` and `scale`
    backend_ : of the training
    """

    _model: _core.Classifier

    def __init__(
        self,
        counts: int | Sequence[int] | None = None,
        *,
        max_clusters: int = _SETTINGS["max_clusters"],
        schedule: Literal["parallel", "sequential", "racing"] = _SETTINGS["schedule"],
        block: int = _SETTINGS["block"],
        epochs: int = _SETTINGS["epochs"],
        refine: bool = _SETTINGS["refine"],
        refine_epochs: int = _SETTINGS["refine_epochs"],
        refine_step: float = _SETTINGS["refine_step"],
        steepness: float = _SETTINGS["steepness"],
        picture_width: int | None = None,
        deskew: bool = _SETTINGS["deskew"],
        sqrt: bool = _SETTINGS["sqrt"],
        scale: Literal["none", "standard", "range"] = _SETTINGS["scale"],
        normalise: Literal["unit", "none"] = _SETTINGS["normalise"],
        pca: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        backend: Literal["auto", "cuda", "cpu"] = _SETTINGS["backend"],
        verbose: bool | None = None,
    ) -> None:
        self.counts = counts
        self.max_clusters = max_clusters
        self.schedule = schedule
        self.block = block
        self.epochs = epochs
        self.refine = refine
        self.refine_epochs = refine_epochs
        self.refine_step = refine_step
        self.steepness = steepness
        self.picture_width = picture_width
        self.deskew = deskew
        self.sqrt = sqrt
        self.scale = scale
        self.normalise = normalise
        self.pca = pca
        self.random_state = random_state
        self.backend = backend
        self.verbose = verbose

    def fit(self, X: Array, y: Array) -> "KohonenClassifier":
        rows = self._rows(X, fit=True)
        places = self._learn_classes(rows, y)
        with self._progress("training") as progress:
            self._model, self.backend_ = _core.Classifier.train(
                self._settings(), rows, places, self._columns(), self._class_names(), progress
            )
        return self

    def predict(self, X: Array) -> Array:
        rows = self._rows(X)
        with self._progress("classifying") as progress:
            return moved_beside(
                X, self.classes_[self._model.classify(self.__dict__, rows, progress)]
            )

    def score(self, X: Array, y: Array, sample_weight: Array = None) -> float:
        """The accuracy."""
        found = to_host(self.predict(X))
        return float(accuracy_score(to_host(y), found, sample_weight=sample_weight))

    @property
    def counts_(self) -> NDArray[np.int64]:
        return self._model.counts()

    @property
    def prototypes_(self) -> NDArray[np.float32]:
        return self._model.prototypes()

    @classmethod
    def _from_file(cls, file: bytes) -> "KohonenClassifier":
        model = _core.Classifier(file)
        self = cls(model.counts().tolist())
        self._adopt(model)
        self.classes_ = classes_named(model.classes)
        return self
