"""What numba-cuda makes of the kernels, and the benchmark that a GPU's owner runs."""

import ctypes
import dataclasses
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from llvmlite import binding

from benchmarks.gpu import recipes
from cardlab.agents.loading import load_agent
from cardlab.games.lostcities import engine
from cardlab.learn.gpu import check, driver
from cardlab.learn.gpu.choice import gpu_learner
from tests.helpers import ROOT

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


@pytest.mark.parametrize("experiment", [None, "gpu"])
def test_the_benchmark_reads_the_recipes_as_hydra_does(experiment):
    from cardlab.workflow.config.compose import compose

    config, task = compose([f"experiment={experiment}" if experiment else "game=lostcities"]), recipes.task(experiment)
    assert (task.settings, task.game.rules, task.reward) == (config.agent, config.game.rules, config.reward_function())
    np.testing.assert_equal(recipes.shipped("champion").weights, load_agent("champion").weights)


class Emulator:
    """A CUDA driver for the CPU. It runs the LLVM code that numba-cuda gives NVIDIA's compiler, a thread at a time."""

    def __init__(self):
        self.sources, self._engines = {}, []
        self._registers = {name: ctypes.c_int32() for name in ("tid", "ntid", "ctaid")}

    def call(self, name, *arguments):
        return getattr(self, name)(*arguments)

    def cuModuleLoadData(self, image):
        assert image.startswith(b"\x7fELF")
        return [image]

    def cuModuleGetFunction(self, image, entry):
        assert entry in image
        first, *others = map(self._for_the_cpu, self.sources[entry.decode()])
        for other in others:
            first.link_in(other)
        machine = binding.Target.from_default_triple().create_target_machine(opt=0)
        self._engines.append(jit := binding.create_mcjit_compiler(first, machine))
        jit.finalize_object()
        kinds = [
            ctypes.c_double if str(own.type) == "double" else ctypes.c_int64
            for own in first.get_function(entry.decode()).arguments
        ]
        return [(ctypes.CFUNCTYPE(None, *kinds)(jit.get_function_address(entry.decode())), kinds)]

    def _for_the_cpu(self, text):
        text = re.sub(r"(?m)^(target |!nvvm|declare .*llvm\.nvvm).*", "", text).replace("__nv_", "")
        for name, register in self._registers.items():
            read = f"load volatile i32, ptr inttoptr (i64 {ctypes.addressof(register)} to ptr)"
            text = text.replace(f'call i32 @"llvm.nvvm.read.ptx.sreg.{name}.x"()', read)
        return binding.parse_assembly(text)

    def cuLaunchKernel(self, function, blocks, _y, _z, threads, _by, _bz, _shared, _stream, parameters, _extra):
        run, kinds = function
        addresses = (ctypes.c_void_p * len(kinds)).from_address(parameters)
        values = [kind.from_address(address) for kind, address in zip(kinds, addresses, strict=True)]
        self._registers["ntid"].value = threads
        for thread in reversed(range(blocks * threads)):
            self._registers["ctaid"].value, self._registers["tid"].value = divmod(thread, threads)
            run(*values)


@pytest.fixture
def compiler():
    pytest.importorskip("numba_cuda")
    from cardlab.learn.gpu import compiler

    return compiler


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it links to the C library")
def test_the_gpus_code_plays_the_cpus_games_with_the_parameters_that_a_launch_gives_it(compiler, monkeypatch):
    from numba.cuda.cudadrv import nvvm

    emulator, to_ptx = Emulator(), nvvm.compile_ir

    def keeping_the_source(sources, **options):
        ptx = to_ptx(sources, **options)
        assert b".const " not in ptx  # No table is in constant memory.
        emulator.sources[re.search(r"\.entry (\w+)", ptx.decode())[1]] = sources
        return ptx

    monkeypatch.setattr(nvvm, "compile_ir", keeping_the_source)
    monkeypatch.setattr(compiler, "build", lambda *key: compiler.assemble(compiler.translate(*key[:2]), key[2]))
    monkeypatch.setattr(driver, "_call", emulator.call)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    answers = {"current_device": 0, "get_device_capability": (9, 0), "synchronize": None}
    for name, answer in (answers | {"current_stream": SimpleNamespace(cuda_stream=0)}).items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(check, "GAMES", 35)  # The second block is not full.
    compiler.translate.cache_clear()
    try:
        for observation, network in recipes.VIEWS:
            task = recipes.task(None, "cpu", observation, network=network)
            game = type(task.game)(dataclasses.replace(task.game.rules, rounds=2, turn_limit=120))
            check.compare_with_cpu(game, task.settings, "cpu")
    finally:
        driver._load.cache_clear()
    assert len(emulator.sources) > 15


@pytest.mark.slow
def test_machine_code_is_cached_for_each_architecture(compiler, monkeypatch, tmp_path):
    states = driver.Array(0, engine.STATE, (1,), (engine.STATE.itemsize,), True)
    kernel, types = engine.restart, driver.signature([states, 5, 1, 200])
    monkeypatch.setattr(kernel, "cache_folder", tmp_path)
    old, new = (compiler.build(kernel, types, name) for name in ("sm_75", "sm_90"))
    monkeypatch.delattr(compiler, "translate")
    assert compiler.build(kernel, types, "sm_90") == new != old


_WITH_A_NEWER_NUMPY = """
import numba, numpy
numba.njit(lambda: None)()  # Numba itself goes by NumPy's version number.
vars(numpy).pop("row_stack", None)
from cardlab.games.lostcities import engine
from cardlab.learn.gpu import compiler
print(compiler.translate(engine.step, (numba.from_dtype(engine.STATE)[::1], numba.int32[::1])))
assert not hasattr(numpy, "row_stack")
"""


def python(program):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "src")))}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.usefixtures("compiler")
def test_a_kernel_compiles_without_the_function_that_numpy_has_removed_and_numba_cuda_asks_for():
    assert ".entry" in python(_WITH_A_NEWER_NUMPY)


_REHEARSAL = """
import sys
from unittest.mock import patch
sys.modules.update(dict.fromkeys(["hydra", "omegaconf", "mlflow", "dvc", "pydantic", "gymnasium", "platformdirs"]))
from benchmarks.gpu import __main__, recipes, trial
from cardlab.learn.gpu import check, choice
from tests.learn.gpu.replay import Replays

whole, small = recipes.task, dict(envs=16, shards=2, rollout=8, minibatch=64, steps=256, width=8, referee=8)
recipes.task = lambda *given, **changes: whole(*given, **small | changes)
choice.CudaGraphs, choice._has_compiler, check._TURNS, trial.DEALS, trial.WEAKEST = Replays, lambda: True, 2, 4, -999
with patch("benchmarks.gpu.trial.torch") as torch:
    torch.cuda.max_memory_reserved.return_value = 0
    sys.exit(not trial.run("cpu:0", {"layers": 1}))
"""


@pytest.mark.slow
def test_the_benchmark_runs_through_on_cpu_tensors_without_hydra_mlflow_dvc_or_pydantic():
    assert python(_REHEARSAL).count("margin against champion") == 2


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize(
    "changes",
    [
        {"observation": "flat901", "optimizer": "adam", "referee": 0},
        {"precision": "bfloat16", "epochs": 2, "forecast_weight": 0.1},
        {"precision": "tfloat32", "network": "mlp"},
    ],
)
def test_other_recipes_repeat_their_bytes_on_a_gpu(changes):
    first, second = (gpu_learner(recipes.task(None, "cuda", **changes)) for _ in range(2))
    for learner in (first, second) * 2:
        learner.advance()
    np.testing.assert_equal(first.state_dict(), second.state_dict())
