"""What was asked of a command."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

from bnn_sweep.commands.composing import expand, file_of
from bnn_sweep.commands.config import Config, key_types
from bnn_sweep.commands.manual import COMMANDS, FILTERS
from bnn_sweep.commands.overrides import Axes, parse_overrides
from bnn_sweep.support.errors import require
from bnn_sweep.workflows.selection import Among

FOR_THE_WHOLE_SWEEP = ("sweep", "experiment", "launcher", "rerun")


@dataclass(frozen=True)
class Request:
    typed: Axes
    configs: list[Config]  # one for each trial of a sweep; other commands have one

    @classmethod
    def parse(cls, command: str, words: Sequence[str]) -> Self:
        typed = parse_overrides(words)
        for key, values in typed.items():
            takers = [name for name, each in COMMANDS.items() if each.takes(key)]
            require(command in takers, f'{command} does not take "{key}"; it belongs to {", ".join(takers)}.')
            may_vary = command == "sweep" and key.partition(".")[0] not in FOR_THE_WHOLE_SWEEP
            require(may_vary or len(values) == 1, f"{command} takes one value for {key}.")
        overrides = dict(typed)
        if command in ("predict", "export") and "data.path" in typed:  # new rows, in place of the app's own files
            overrides = {"data.train": [None], "data.valid": [None], "data.test": [None], **typed}
        if command != "sweep" and "network" not in typed and "app" in typed and _is_only_a_name(typed["app"][0]):
            [app] = overrides.pop("app")
            return cls(typed, [replace(expand(overrides)[0], app=app)])
        return cls(typed, expand(overrides))

    @property
    def config(self) -> Config:
        return self.configs[0]

    @property
    def among(self) -> Among:
        """The runs that the typed keys narrow the store to."""
        params = {key: str(self.typed[key][0]) for key in FILTERS if key in self.typed}
        if self.config.data.source != "table":  # there it only names a column of new rows to pass over
            params.pop("data.label", None)
        return Among(self.config.app, params)

    def describe(self, command: str) -> str:
        """The command's keys with their values, as YAML, for the first trial."""
        values = {key: attrgetter(key)(self.config) for key in key_types() if COMMANDS[command].takes(key)}
        count = f"# the first of {len(self.configs)} trials\n" if len(self.configs) > 1 else ""
        return count + "\n".join(f"{key}: {json.dumps(value, default=str)}" for key, value in values.items())


def _is_only_a_name(app: str) -> bool:
    """Stored runs are found by their app's name, also where its YAML file lies elsewhere or there never was one."""
    return not app.endswith((".yaml", ".yml")) and "/" not in app and not file_of("app", app).is_file()
