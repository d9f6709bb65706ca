"""Looking ahead: rollouts on deals that fit what the player has seen."""
