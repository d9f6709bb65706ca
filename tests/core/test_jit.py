import importlib
import sys
from pathlib import Path

import numba
import pytest

MODULE = """
from cardlab.core.jit import kernel

@kernel
def double(x):
    return 2 * x
"""


@pytest.mark.parametrize("kept", [0, 40])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_that_is_empty_or_cut_short_is_made_again(suffix, kept, tmp_path, monkeypatch):
    def hits_at_a_fresh_start():
        sys.modules.pop("doubling", None)
        double = importlib.import_module("doubling").double
        assert double(21) == 42
        return len(double.stats.cache_hits)

    Path("doubling.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    assert [hits_at_a_fresh_start(), hits_at_a_fresh_start()] == [0, 1]
    (file,) = Path("cache").rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert [hits_at_a_fresh_start(), hits_at_a_fresh_start()] == [0, 1]
