"""`python -m benchmarks.gpu`. It runs from a clone, without cardlab, Hydra, MLflow, DVC or pydantic installed."""

import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "src"))
