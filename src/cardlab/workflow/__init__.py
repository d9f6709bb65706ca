"""Configured runs and pipeline stages: the only code that knows Hydra or MLflow."""
