"""Trains search's belief model and records what made it, on this project's own src/ as ../stage.py explains."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    shared = runpy.run_path(str(Path(__file__).resolve().parents[1] / "stage.py"))
    shared["enter_venv"]()
    sys.path.insert(0, str(shared["PROJECT"] / "src"))
    from cardlab.lostcities.search.belief_training import train
    from cardlab.workflow.runs import provenance
    from cardlab.workflow.stages import recording

    params, model, gains, record = map(Path, sys.argv[1:])
    origin = provenance.at_present()
    train(params, model, gains)
    recording.write(record, origin, [model, gains])
