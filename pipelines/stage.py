"""Runs one pipeline stage: `python pipelines/stage.py STAGE PATH...`.

A queued experiment runs in a copy of the project, while an editable install points at the live
workspace. So this script puts its own src/ first on the path.
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def enter_venv() -> None:
    """`.venv/bin/dvc repro` without activation starts the system's Python; change to the project's."""
    venv = Path(os.environ.get("DVC_ROOT", PROJECT), ".venv")
    python = shutil.which(str(venv / "bin" / "python")) or shutil.which(str(venv / "Scripts" / "python.exe"))
    if python and sys.prefix == sys.base_prefix:
        signal.signal(signal.SIGINT, lambda *_: None)  # The stage hears Ctrl-C too, and needs time to save its work.
        sys.exit(subprocess.call([python, *sys.argv]))


def main() -> None:
    enter_venv()
    sys.path.insert(0, str(PROJECT / "src"))
    sys.path.append(str(PROJECT))  # for the user's own modules, since a study runs in its own folder
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from cardlab.core.exits import user_errors
        from cardlab.workflow import stages

        stage = getattr(stages, sys.argv[1])
    except ModuleNotFoundError as error:
        sys.exit(f"error: {sys.executable} lacks {error.name}; run `make install`, or activate cardlab's environment")
    with user_errors():
        stage(*map(Path, sys.argv[2:]))


if __name__ == "__main__":
    main()
