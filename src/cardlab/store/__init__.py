"""The MLflow store: reaching it, and fetching a model from it. `workflow/tracking/` writes to it."""
