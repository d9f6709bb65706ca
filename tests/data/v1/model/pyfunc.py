"""The code of a logged MLflow model. MLflow stores this file beside the agent, and runs it on loading."""

import json
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

import cardlab


class Player(PythonModel):
    """Answers positions of the bot protocol: one, or a list or data frame of them, as objects or JSON text."""

    _skip_type_hint_validation = True  # MLflow makes an input schema of annotations, and positions fit none.

    def load_context(self, context: Any) -> None:
        self._agent = cardlab.load(context.artifacts["agent"])

    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        if hasattr(model_input, "to_dict"):
            model_input = [_position(row) for row in model_input.to_dict("records")]
        if isinstance(model_input, dict | str):
            return self._answer(model_input)
        return [self._answer(position) for position in model_input]

    def _answer(self, position: Any) -> dict[str, Any]:
        return self._agent.act(json.loads(position) if isinstance(position, str) else position)


def _position(row: dict[str, Any]) -> Any:
    """A data frame's row, without the NaN that fills its gaps and the floats and arrays that it makes."""
    if len(row) == 1:
        return next(iter(row.values()))
    plain = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in row.items()}
    present = {key: value for key, value in plain.items() if value is not None and value == value}
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value for key, value in present.items()
    }


set_model(Player())
