"""The methods that ours is compared with, one estimator a file.

Each class that the registry places here can be imported from this package. It is loaded on first
use, so that no method's import time or code digest depends on another's.
"""

from importlib import import_module
from typing import Any

from sulearn.registry import METHODS

PUBLIC_MODULES = {
    name: module
    for module, name in (method.estimator.split(":") for method in METHODS.values())
    if module.startswith(f"{__name__}.")
}
__all__ = sorted(PUBLIC_MODULES)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(PUBLIC_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
