"""From Hydra's files and overrides to one checked `Config`, which everything else is handed."""
