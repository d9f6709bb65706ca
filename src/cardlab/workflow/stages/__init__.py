"""The stages of the DVC pipelines, which `pipelines/stage.py` runs.

Each is imported only when it is asked for, so that training does not depend on the report's code.
"""

import importlib
from typing import Any

_MODULES = {
    "inputs": "configuring",
    "configure": "configuring",
    "phases": "configuring",
    "simulate": "evaluating",
    "train": "training",
    "evaluate": "evaluating",
    "report": "reporting",
    "select": "selecting",
    "plan": "studying",
    "sweep": "studying",
    "compare": "reporting",
    "record": "recording",
    "record_study": "studying",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
