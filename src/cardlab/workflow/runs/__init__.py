"""A run's folder, its provenance, and training in it. Nothing here talks to MLflow."""
