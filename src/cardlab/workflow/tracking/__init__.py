"""Writing runs and models to MLflow."""
