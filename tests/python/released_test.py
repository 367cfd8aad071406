"""Fails when a public name or a parameter of a release has disappeared, or a default has changed.

At a release, running this file writes what the package has to the fixture.
"""

import inspect
import json
from pathlib import Path

import texelnet

FIXTURE = Path(__file__).parent.parent / "fixtures/released/python.json"


def parameters(function):
    """Each with its place, if it can be given by position, and its default."""
    return [
        ("" if p.kind is p.KEYWORD_ONLY else f"{place}: ")
        + p.name
        + ("" if p.default is p.empty else f"={p.default!r}".removesuffix(".0"))
        for place, p in enumerate(inspect.signature(function).parameters.values())
    ]


def surface():
    found = {}
    for name in texelnet.__all__:
        thing = getattr(texelnet, name)
        is_warning = inspect.isclass(thing) and issubclass(thing, Warning)
        found[name] = [] if is_warning else parameters(thing)
        for base in getattr(thing, "__mro__", []):
            for key, member in vars(base).items() if "texelnet" in base.__module__ else []:
                if not key.startswith(("_", "set_")):
                    method = inspect.isfunction(member)
                    found.setdefault(f"{name}.{key}", parameters(member) if method else [])
    return {name: "; ".join(words) for name, words in found.items()}


def test_released_names_and_parameters_remain():
    now = surface()
    for name, words in json.loads(FIXTURE.read_text()).items():
        assert set(words.split("; ")) <= {"", *now[name].split("; ")}, name


if __name__ == "__main__":
    FIXTURE.write_text(json.dumps(surface(), indent=1) + "\n")
