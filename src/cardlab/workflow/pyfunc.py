"""The code of a logged MLflow model. MLflow stores this file beside the agent, and runs it on loading."""

import importlib
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel


class Player(PythonModel):
    """Answers positions of the bot protocol: a list or data frame of them, as objects or JSON text."""

    _skip_type_hint_validation = True  # MLflow makes an input schema of annotations, and positions fit none.

    def load_context(self, context: Any) -> None:
        if "code" in context.artifacts:
            self._unpack(**json.loads(Path(context.artifacts["code"]).read_bytes()))
        self._agent = importlib.import_module("cardlab").load(context.artifacts["agent"])

    def _unpack(self, files: dict[str, str], imports: list[str]) -> None:
        """The model's own copy of cardlab and of the user's modules. Whatever is installed comes first."""
        self._folder = tempfile.TemporaryDirectory()
        for name, text in files.items():
            Path(self._folder.name, name).parent.mkdir(parents=True, exist_ok=True)
            Path(self._folder.name, name).write_text(text, "utf-8")
        sys.path.append(self._folder.name)
        for name in imports:
            importlib.import_module(name)

    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        if hasattr(model_input, "to_dict"):
            model_input = [_position(row) for row in model_input.to_dict("records")]
        if isinstance(model_input, dict | str):
            return self._answer(model_input)
        return [self._answer(position) for position in model_input]

    def _answer(self, position: Any) -> dict[str, Any]:
        from cardlab import CardlabError

        class Refusal(CardlabError, MlflowException):
            """Python callers catch the first, and MLflow's server answers the second with its message."""

            def __init__(self, message: str) -> None:
                MlflowException.__init__(self, message, error_code=1000)  # INVALID_PARAMETER_VALUE

        try:
            return self._agent.act(json.loads(position) if isinstance(position, str) else position)
        except ValueError as error:
            raise Refusal(str(error)) from None


def _position(row: dict[Any, Any]) -> Any:
    """A data frame's row, without the NaN that fills its gaps and the floats and arrays that it makes."""
    plain = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in row.items()}
    present = {key: value for key, value in plain.items() if value is not None and value == value}
    if len(present) == 1 and "game" not in present:
        return next(iter(present.values()))
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value for key, value in present.items()
    }


set_model(Player())
