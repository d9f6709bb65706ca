"""Games written down: logs, saved games, and positions as people type them."""
