import inspect
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)


class Settings:
    """The defaults and help texts that an estimator shares with the program's options."""

    def __init__(self, described: dict[str, tuple[Any, str]]) -> None:
        self._described = described

    def __getitem__(self, name: str) -> Any:
        """The default."""
        return self._described[name][0]

    def document(self, estimator: Class) -> Class:
        """Adds the help of each parameter that the estimator's docstring does not explain."""
        text = inspect.cleandoc(estimator.__doc__ or "")
        lines = [
            f"{name} : {self._described[name][1]}\n"
            for name in inspect.signature(estimator).parameters
            if name in self._described and f"\n{name} : " not in text
        ]
        estimator.__doc__ = text.replace("\nAttributes\n", "".join(lines) + "\nAttributes\n")
        return estimator
