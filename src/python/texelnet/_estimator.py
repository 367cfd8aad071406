import numbers
import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from . import _core
from ._arrays import Array, on_gpu, packed, to_host, type_name
from ._progress import Progress


class Estimator(BaseEstimator):
    """What all four share. `_model` is the contents of a model file."""

    backend: str
    random_state: Any
    verbose: bool | None
    _model: Any

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as the program does. `texelnet.load` opens it again."""
        check_is_fitted(self)
        _core.write_file(path, self._model.encode())

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of an earlier release lacks the parameters that have come since."""
        super().__setstate__({**vars(type(self)()), **state})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _adopt(self, model: Any) -> None:
        """For a model from a file."""
        self._model = model
        self.n_features_in_ = model.width
        if columns := getattr(model, "columns", None):
            self.feature_names_in_ = np.array(columns, dtype=object)

    def _columns(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", []))

    def _settings(self) -> dict[str, Any]:
        state = self.random_state
        if not (isinstance(state, numbers.Integral) and int(state) >= 0):
            state = check_random_state(state).randint(2**31)
        return {**self.__dict__, "seed": int(state)}

    def _progress(self, label: str) -> Progress:
        return Progress(label, self.verbose)

    def _rows(
        self,
        X: Array,
        *,
        fit: bool = False,
        gpu: bool = True,
        dtype: str = "float32",
        **checks: Any,
    ) -> Array:
        """Checks all but the cells, which the library looks at anyway. A GPU's array stays there,
        if `gpu` and the back end allow."""
        if fit:
            self.__dict__.pop("_model", None)
        elif not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if gpu and self.backend != "cpu" and on_gpu(X):
            if X.ndim != 2 or 0 in X.shape or type_name(X).startswith("complex"):
                raise ValueError(f"Expected a 2D array of real numbers, not {tuple(X.shape)}")
            X = packed(X, "float32")
            if fit:  # scikit-learn would spend a millisecond in looking for column names.
                self.__dict__.pop("feature_names_in_", None)
                self.n_features_in_ = X.shape[1]
                return X
        elif type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype == dtype and not fit:
            X = packed(X, dtype)
        else:
            X = validate_data(
                self, to_host(X), reset=fit, dtype=dtype, ensure_all_finite=False, **checks
            )
            return packed(X, dtype) if isinstance(X, np.ndarray) else _canonical(X)
        if fit or X.shape[1] != self.n_features_in_ or hasattr(self, "feature_names_in_"):
            validate_data(self, X, reset=fit, skip_check_array=True)
        return X

    def _targets(self, rows: Array, y: Array) -> NDArray[Any]:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        targets = np.asarray(to_host(y))
        check_consistent_length(range(rows.shape[0]), targets)
        return targets

    def _learn_classes(self, rows: Array, y: Array) -> NDArray[np.intp]:
        """Sets `classes_`, and returns each row's place in it."""
        labels = column_or_1d(self._targets(rows, y), warn=True)
        check_classification_targets(labels)
        self.classes_, places = np.unique(labels, return_inverse=True)
        if not 2 <= len(self.classes_) <= 1000:
            count = len(self.classes_)
            raise ValueError(
                f"a classifier needs 2 to 1000 classes, and y has {count} class"
                + "es" * (count > 1)
            )
        return places

    def _class_names(self) -> list[str]:
        """Whole numbers are named as the program names them."""
        return [
            str(int(label) if isinstance(label, float) else label)
            for label in self.classes_.tolist()
        ]


def _canonical(matrix: Any) -> Any:
    """SciPy's CSR, with rising indices that lie within it."""
    matrix = matrix.copy()
    matrix.check_format()
    matrix.sum_duplicates()
    return matrix


def label_names(y: Array, rows: int) -> list[str]:
    """Labels as the program names them, with "" for None and NaN. A pipeline passes on any target,
    so one that is not a class for each row gives none."""
    labels = np.asarray([] if y is None else to_host(y))
    if labels.shape not in [(rows,), (rows, 1)]:
        if labels.ndim == 1 and labels.size:
            warnings.warn(f"y has {labels.size} labels for {rows} rows; none is kept", stacklevel=4)
        return []
    values = labels.ravel().tolist()
    if any(isinstance(value, float) and value % 1 > 0 for value in values):
        return []
    names = (f"{value:.0f}" if isinstance(value, float) else str(value) for value in values)
    return ["" if name in ("None", "nan", "<NA>") else name for name in names]


def row_weights(weights: Array, rows: int) -> NDArray[np.float32]:
    """Empty for None."""
    if weights is None:
        return np.empty(0, np.float32)
    weights = np.full(rows, weights) if isinstance(weights, numbers.Number) else to_host(weights)
    checked: NDArray[np.float32] = check_array(weights, ensure_2d=False, dtype="f4", order="C")
    if checked.shape != (rows,):
        raise ValueError(f"sample_weight.shape == {checked.shape}, expected {(rows,)}!")
    if checked.min() < 0 or not checked.any():
        raise ValueError("each sample_weight must be at least zero, and not all weights zero")
    return checked


def classes_named(names: list[str]) -> NDArray[Any]:
    """Numbers, if all the names in a file are numbers as we write them. "007" is a word."""
    for kind in (int, float):
        try:
            values = [kind(name) for name in names]
        except ValueError:
            continue
        if [str(value).removesuffix(".0") for value in values] == names:
            return np.array(values)
    return np.array(names)
