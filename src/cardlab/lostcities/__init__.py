"""What users get from Lost Cities: the champion, search, coaching, its report section, its table and environments."""

from pathlib import Path

CHAMPION = Path(__file__).with_name("champion.npz")
