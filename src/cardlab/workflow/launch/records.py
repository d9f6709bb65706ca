"""`--from`: a recorded configuration, to run again."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardlab import runs
from cardlab.agents.loading import MODEL_SCHEMES
from cardlab.core import storage, user_code
from cardlab.core.errors import CardlabError
from cardlab.core.progress import say
from cardlab.core.settings import flatten
from cardlab.learn.base import migrated
from cardlab.store.client import Store
from cardlab.store.models import locate
from cardlab.workflow.config import compose
from cardlab.workflow.config.overrides import is_for_the_launcher, read, updated
from cardlab.workflow.config.schema import Config
from cardlab.workflow.runs import machine, named_agents, provenance
from cardlab.workflow.runs.input_hashes import InputHashes, changed

_GROUPS = ("game", "agent", "experiment", "tuning", "budget", "observation", "network")
_BUILT_IN_REWARDS = "cardlab.games.rewards."
_DECIDING = ("python", "numpy", "numba", "torch")  # packages whose version can change an agent's bytes


@dataclass(frozen=True)
class Record:
    source: str
    values: dict[str, Any]
    origin: provenance.Provenance | None

    @classmethod
    def open(cls, source: str) -> "Record":
        if source.startswith(MODEL_SCHEMES):
            store = Store(create=False)
            run = source.split("/")[1] if source.startswith("runs:/") else locate(store, source).source_run_id
            with tempfile.TemporaryDirectory() as folder:
                with store.trying(f"fetch the record of {source}"):
                    held = {artifact.path for artifact in store.client.list_artifacts(run)}
                    for name in held & {runs.CONFIG, runs.PROVENANCE}:
                        store.client.download_artifacts(run, name, folder)
                if runs.CONFIG not in held:
                    raise CardlabError(f"{source} has no {runs.CONFIG}: it is no finished training")
                return cls(source, runs.read_config(Path(folder)), provenance.read(Path(folder)))
        path = Path(source).expanduser()
        if path.is_file() and path.name != runs.CONFIG:
            return cls(source, runs.config_of(storage.read_yaml(path), path), None)
        home = path.parent if path.is_file() else path
        values, finished = runs.read_config(home), (home / runs.CURVES).exists() and (home / runs.AGENT).exists()
        return cls(source, values, provenance.of_results(home) if finished else provenance.read(home))

    def compose(self, overrides: Sequence[str], config_dir: Path | None = None) -> Config:
        """The recorded values, whatever today's defaults are, with these changes."""
        values = migrated(self.values)
        changes = dict(read(override) for override in overrides if not is_for_the_launcher(override))
        for key in changes.keys() & _GROUPS:
            raise CardlabError(f"--from fixes {key}; override single keys, such as seed or agent.steps")
        if "reward" in changes:
            chosen, _ = compose.raw([f"reward={changes.pop('reward')}"], config_dir)
            values |= {key: chosen[key] for key in ("reward", "reward_options")}
        changed_values = updated(values, changes.items())
        self._check_imports(changed_values, config_dir, changes)
        config = Config(changed_values, given=flatten(changed_values).keys())
        if config.is_warm_start and not Config(values, trusted=False).is_warm_start:
            # The recorded rates were for random weights, and would weaken the agent that training now starts from.
            gentler = config.agent.for_a_warm_start()
            config.change_agent({key: value for key, value in gentler.items() if f"agent.{key}" not in changes})
        return config

    def _check_imports(self, values: dict[str, Any], config_dir: Path | None, changes: dict[str, Any]) -> None:
        """A record may be anyone's, so it runs only code that the user has named too."""

        def code(config: dict[str, Any]) -> dict[str, Any]:
            function = flatten(config).get("reward_options.function")
            own = function is not None and not str(function).startswith(_BUILT_IN_REWARDS)
            return user_code.named_modules(config) | ({"reward_options.function": function} if own else {})

        trusted = [name for content in user_code.files_in(config_dir) for name in code(content).values()]
        for key, name in code(values).items():
            if name not in trusted and key not in changes:
                raise CardlabError(
                    f"{self.source} needs your own code, {name}; pass --config-dir with the folder of its "
                    f"configuration, or {key}={name}"
                )

    def remark(self, config: Config) -> None:
        """Say what differs from the recorded run, beyond the configuration."""
        origin = self.origin and self.origin.latest
        if origin is None or origin.code is None:
            say(f"warning: {self.source} does not record its code and inputs, so they cannot be compared.")
            return
        differences = origin.differences(InputHashes.of(config, named_agents.check(config)))
        then, now = ({name: v.get(name) for name in _DECIDING} for v in (origin.packages, provenance.packages()))
        if names := changed(then, now):
            differences.append(f"a package's version differs ({names})")
        if str(origin.device).partition(" ")[0] != machine.device_for(config).partition(":")[0]:
            differences.append(f"it trained on {origin.device}")
        if differences:
            commit = f" It was trained at commit {origin.commit[:12]}." if origin.commit else ""
            say(f"warning: the result may differ from {self.source}: {'; '.join(differences)}.{commit}")
