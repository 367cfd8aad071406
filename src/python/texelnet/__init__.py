"""Small neural networks at the limit of the GPU: text from scans, and four estimators."""

import os
from pathlib import Path

from . import _core
from ._cytometry import FCS, SampleTables, read_fcs
from ._gng import GNG
from ._kohonen import KohonenClassifier
from ._mlp import MLP
from ._network import Network
from ._pages import PageResult, PageWarning, clean, extract, extract_files, process_page
from ._picture import Picture
from ._som import SOM

__all__ = [
    "FCS",
    "GNG",
    "MLP",
    "SOM",
    "KohonenClassifier",
    "Network",
    "PageResult",
    "PageWarning",
    "Picture",
    "SampleTables",
    "clean",
    "extract",
    "extract_files",
    "load",
    "process_page",
    "read_fcs",
]
__version__: str = _core.version

for _name in __all__:
    if _name != "load":
        globals()[_name].__module__ = __name__  # Pickles then name no private module.


def load(path: str | os.PathLike[str]) -> MLP | SOM | KohonenClassifier | GNG:
    """Open a model that the program or an estimator's `save` has written, as a fitted estimator."""
    file = Path(path).read_bytes()
    try:
        match _core.kind_of(file):
            case "mlp" if _core.GraphNetwork.is_one(file):
                raise ValueError("it holds a graph of passes; open it with texelnet.Network")
            case "mlp":
                return MLP._from_file(file)
            case "som":
                return SOM._from_file(file)
            case "kohonen":
                return KohonenClassifier._from_file(file)
            case "gng":
                return GNG._from_file(file)
            case kind:
                raise ValueError(f"a file of kind {kind!r} is no model")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
