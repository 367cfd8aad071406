from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_array
from sklearn.utils.metaestimators import available_if

from . import _core
from ._arrays import Array, empty_beside, lent, moved_beside, on_gpu, to_host
from ._estimator import Estimator, classes_named
from ._settings import Settings

_SETTINGS = Settings(_core.Network.settings())


@_SETTINGS.document
class MLP(Estimator):
    """A multilayer perceptron, trained with Adam as by `texelnet mlp train`.

    It standardises its inputs and targets itself, and keeps the epoch that does best on the share
    `validation` of the rows: a tenth, or of fewer than 500 rows none. None stands for a default
    that follows from the data.

    Parameters
    ----------
    hidden : the units in each hidden layer
    task : "classify", or "regress" for one target or several
    precision : of training and predictions; "fp16" uses the tensor cores of "cuda"

    Attributes
    ----------
    classes_ : of a classifier
    coefs_, intercepts_ : each layer's weights, inputs by units, and its biases
    best_epoch_, backend_ : of the training
    """

    _model: _core.Network

    def __init__(
        self,
        hidden: int | Sequence[int] = (64, 64),
        *,
        task: Literal["classify", "regress"] = "classify",
        activation: Literal["relu", "sigmoid", "tanh", "identity"] = "relu",
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float = 0.003,
        weight_decay: float = _SETTINGS["weight_decay"],
        validation: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        backend: Literal["auto", "cuda", "cpu"] = _SETTINGS["backend"],
        precision: Literal["fp32", "fp16"] = "fp32",
        verbose: bool | None = None,
    ) -> None:
        self.hidden = hidden
        self.task = task
        self.activation = activation
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.validation = validation
        self.random_state = random_state
        self.backend = backend
        self.precision = precision
        self.verbose = verbose

    def fit(self, X: Array, y: Array) -> "MLP":
        if self.task not in ("classify", "regress"):
            raise ValueError(f"task must be 'classify' or 'regress', not {self.task!r}")
        rows = self._rows(X, fit=True)
        if self._classifies():
            places = self._learn_classes(rows, y)
            targets, classes = np.eye(len(self.classes_), dtype="f4")[places], self._class_names()
        else:
            targets = check_array(self._targets(rows, y), dtype="f4", order="C", ensure_2d=False)
            self._flat, classes = targets.ndim == 1, []
            targets = targets.reshape(len(targets), -1)
        with self._progress("training") as progress:
            self._model, self.backend_, self.best_epoch_ = _core.Network.train(
                self._settings(), rows, targets, self._columns(), classes, progress
            )
        return self

    def _classifies(self) -> bool:
        return self.task == "classify"

    def _outputs(self, X: Array) -> Array:
        rows = self._rows(X)
        outputs = empty_beside(rows, (rows.shape[0], self._model.outputs), "float32")
        with self._progress("predicting") as progress:
            self._model.run(self.__dict__, lent(rows), lent(outputs), progress)
        return outputs if on_gpu(outputs) else moved_beside(X, outputs)

    def predict(self, X: Array) -> Array:
        outputs = self._outputs(X)
        if not self._classifies():
            if not on_gpu(outputs) and getattr(X, "dtype", None) != np.float32:
                outputs = outputs.astype(np.float64)  # as scikit-learn's regressors do
            return outputs[:, 0] if self._flat else outputs
        classes = moved_beside(outputs, self.classes_)
        return classes[outputs.argmax(1) if on_gpu(classes) else to_host(outputs.argmax(1))]

    @available_if(_classifies)
    def predict_proba(self, X: Array) -> Array:
        return self._outputs(X)

    def score(self, X: Array, y: Array, sample_weight: Array = None) -> float:
        """The accuracy of a classifier, or the R² of a regressor."""
        metric = accuracy_score if self._classifies() else r2_score
        return float(metric(to_host(y), to_host(self.predict(X)), sample_weight=sample_weight))

    @property
    def coefs_(self) -> list[NDArray[np.float32]]:
        return [weights.T for weights, _, _ in self._model.layers()]

    @property
    def intercepts_(self) -> list[NDArray[np.float32]]:
        return [biases for _, biases, _ in self._model.layers()]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self._classifies():
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
            tags.target_tags.multi_output = True
        return tags

    @classmethod
    def _from_file(cls, file: bytes) -> "MLP":
        model = _core.Network(file)
        *hidden, _ = model.layers()
        activation: Any = hidden[0][2] if hidden else "relu"
        self = cls(
            tuple(len(biases) for _, biases, _ in hidden),
            task="classify" if model.classes else "regress",
            activation=activation,
        )
        self._adopt(model)
        self._flat = model.outputs == 1
        if model.classes:
            self.classes_ = classes_named(model.classes)
        return self
