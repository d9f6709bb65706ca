"""The stages of the DVC pipelines, which `pipelines/stage.py` runs.

A stage must declare every file that it imports, so each is imported only when it is asked for.
"""

import importlib
from typing import Any

_MODULES = {
    "inputs": "watching",
    "configure": "configuring",
    "simulate": "evaluating",
    "train": "training",
    "evaluate": "evaluating",
    "report": "reporting",
    "select": "selecting",
    "plan": "studying",
    "sweep": "studying",
    "compare": "reporting",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
