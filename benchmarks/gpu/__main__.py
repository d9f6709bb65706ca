"""Check Lost Cities training on a GPU against the CPU, then time it. It is meant to take under eight minutes.

python -m benchmarks.gpu [KEY=VALUE ...]
python -m benchmarks.gpu --compile-only

It exits with an error if a check fails. A target that is missed is only reported, since the targets are for an H100.
"""

import argparse
import importlib.util
import sys

import torch
import yaml

from cardlab.core.errors import CardlabError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("changes", nargs="*", help="to the agent of experiment=gpu, such as agent.width=256")
    parser.add_argument("--compile-only", action="store_true", help="build every kernel to machine code; needs no GPU")
    arguments = parser.parse_args()
    if not importlib.util.find_spec("numba_cuda"):
        sys.exit("This needs the cuda extra: pip install -c constraints.txt -e '.[cuda]'")
    from benchmarks.gpu import building, recipes, trial

    if arguments.compile_only:
        sys.exit(not building.build_all())
    pairs = (change.removeprefix("agent.").partition("=") for change in arguments.changes)
    changes = {key: yaml.safe_load(value) for key, _, value in pairs}
    try:
        recipes.task("gpu", **changes)
    except (TypeError, CardlabError) as error:
        parser.error(f"{' '.join(arguments.changes)}: {error}")
    if not torch.cuda.is_available():
        sys.exit("torch finds no GPU. Without one, --compile-only checks that the kernels build.")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}", flush=True)
    sys.exit(not trial.run(f"cuda:{torch.cuda.current_device()}", changes))


if __name__ == "__main__":
    main()
