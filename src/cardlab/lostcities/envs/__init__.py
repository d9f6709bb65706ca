"""Lost Cities for Gymnasium and PettingZoo."""
