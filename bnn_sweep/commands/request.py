"""What was asked of a command."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

from bnn_sweep.commands.composing import expand
from bnn_sweep.commands.config import Config, key_types
from bnn_sweep.commands.manual import COMMANDS, FILTERS
from bnn_sweep.commands.overrides import Axes, parse_overrides
from bnn_sweep.support.errors import require
from bnn_sweep.workflows.selection import Among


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
            require(command == "sweep" or len(values) == 1, f"{command} takes one value for {key}.")
        return cls(typed, expand(typed))

    @property
    def config(self) -> Config:
        return self.configs[0]

    @property
    def among(self) -> Among:
        """The runs that the typed keys narrow the store to."""
        params = {key: str(self.typed[key][0]) for key in FILTERS if key in self.typed}
        return Among(self.config.app, params)

    def describe(self, command: str) -> str:
        """The command's keys with their values, as YAML, for the first trial."""
        values = {key: attrgetter(key)(self.config) for key in key_types() if COMMANDS[command].takes(key)}
        count = f"# the first of {len(self.configs)} trials\n" if len(self.configs) > 1 else ""
        return count + "\n".join(f"{key}: {json.dumps(value, default=str)}" for key, value in values.items())
