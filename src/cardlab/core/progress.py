"""Progress and remarks, on standard error."""

import sys

from tqdm import tqdm

from cardlab.core.errors import printable


def say(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


def progress_bar(name: str, total: int, unit: str, done: int = 0) -> tqdm:
    """A bar that appears once the work has taken a second, and that redraws rarely in a log file."""
    pause = 0.2 if sys.stderr.isatty() else 15
    scale = total >= 10_000
    return tqdm(
        desc=printable(name),
        total=total,
        initial=done,
        unit=f" {unit}",
        unit_scale=scale,
        delay=1,
        mininterval=pause,
        maxinterval=60,
    )
