"""The output layer: a majority of voters for two answers, or the answer with the most votes."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.cost import Cost, measure
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ArgmaxLayer, OutputLayer, ThresholdLayer
from bnn_sweep.ir.network import Network


@dataclass(frozen=True)
class Vote:
    """Each answer has `seats` voters. Of two answers the first has none, and wins unless most vote for the second."""

    classes: int
    answers: tuple[int, ...]  # the classes that can win, in rising order: all, unless the budget is too small
    seats: int

    @property
    def voting(self) -> tuple[int, ...]:
        return self.answers[1:] if len(self.answers) <= 2 else self.answers

    @property
    def voters(self) -> int:
        return len(self.voting) * self.seats

    def layer(self, signals: Integers) -> OutputLayer:
        """The vote on these signals, which come answer by answer."""
        weights = (np.arange(self.classes)[:, None] == np.repeat(self.voting, self.seats)).astype(np.int8)
        if self.classes == len(self.answers) == 2:
            return ThresholdLayer(signals, weights[1:], np.array([self.seats // 2]))
        scores = [np.array([-1])] * self.classes
        scores[self.answers[0]] = np.array([self.seats // 2])
        for answer in self.voting:
            scores[answer] = np.arange(self.seats + 1)
        return ArgmaxLayer(signals, weights, tuple(scores))


def circuit_cost(network: Network) -> Cost:
    return measure(compile_network(network).netlist)


@cache
def vote_cost(vote: Vote) -> Cost:
    """What the compiler charges for the vote alone."""
    layer = vote.layer(np.arange(vote.voters))
    return circuit_cost(Network(Encoder.of_bits(max(1, vote.voters)), (), layer, tuple(range(vote.classes))))
