"""The proof: every counter on all its inputs, then every signal of the network from those before it."""

from collections.abc import Iterator
from functools import partial

from bnn_sweep.ir.certificate import Certificate, Lit, Match, Signal, Term
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import (
    ArgmaxLayer,
    Comparator,
    ComparatorLayer,
    CountingLayer,
    HiddenLayer,
    TableLayer,
)
from bnn_sweep.ir.netlist import FIRST_INPUT, Netlist
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.proof.circuit import Circuit
from bnn_sweep.verilog.proof.linear import Identities
from bnn_sweep.verilog.proof.meanings import look_up
from bnn_sweep.verilog.proof.tournament import argmax_faults


def prove(netlist: Netlist, network: Network, certificate: Certificate) -> None:
    """Raise `CheckError` unless the netlist answers as the network does on every value of `x`."""
    if (netlist.input_width, len(netlist.outputs)) != (network.encoder.width, network.output_width):
        raise CheckError("The circuit's ports are not as wide as the network's.")
    if fault := next(_Proof(netlist, network, certificate).faults(), None):
        raise CheckError(f"The proof that the circuit equals its network fails at {fault}.")


class _Proof:
    def __init__(self, netlist: Netlist, network: Network, certificate: Certificate) -> None:
        self._network, self._certificate = network, certificate
        self._answer = [2 * net for net in netlist.outputs]
        self._circuit = Circuit(netlist, certificate)
        self._identities = Identities(self._circuit)
        self._proved = {bit: 2 * (FIRST_INPUT + bit) for bit in range(network.encoder.width)}

    def faults(self) -> Iterator[str]:
        """Yield what cannot be proved. Only the first counts, since later steps rest on it."""
        for index, claim in enumerate(self._certificate.sums):
            if not self._identities.admit(claim):
                yield f"counter {index}"
        for depth, (layer, start) in enumerate(zip(self._network.layers, self._network.starts, strict=False), 1):
            for member in range(len(layer)):
                if signal := self._certificate.signals.get(start + member):
                    if not self._holds(layer, member, signal):
                        yield f"output {member} of layer {depth}"
                    self._proved[start + member] = signal.literal
        yield from self._output_faults()

    def _output_faults(self) -> Iterator[str]:
        layer, claim = self._network.output, self._certificate.output
        if isinstance(layer, ArgmaxLayer) and isinstance(claim, Match):
            matches_of = partial(self._matches, layer)
            yield from argmax_faults(self._circuit, self._identities, layer, matches_of, claim, self._answer)
        elif isinstance(layer, ArgmaxLayer) or isinstance(claim, Match):
            yield "the kind of its output layer"
        elif not self._holds(layer, 0, Signal(self._answer[0], claim.uses)):
            yield "the output neuron"

    def _holds(self, layer: HiddenLayer, member: int, signal: Signal) -> bool:
        if isinstance(layer, TableLayer):
            neuron = layer.tables[member]
            inputs = [self._literal(pin) for pin in neuron.inputs]
            return self._circuit.computes(
                inputs, [signal.literal], lambda algebra, pins: [look_up(algebra, neuron.table, pins)]
            )
        if isinstance(layer, ComparatorLayer):
            terms, bound = _as_threshold(self._network.encoder, layer.comparators[member])
        else:
            terms, bound = self._matches(layer, member), int(layer.thresholds[member]) + 1
        return self._identities.decides(signal.literal, terms, bound, signal.uses)

    def _matches(self, layer: CountingLayer, member: int) -> list[Term]:
        weighted = zip(layer.inputs.tolist(), layer.weights[member].tolist(), strict=True)
        return [(self._literal(signal) ^ (weight < 0), 1) for signal, weight in weighted if weight]

    def _literal(self, signal: int) -> Lit:
        if signal not in self._proved:
            raise CheckError(f"The certificate leaves out signal {signal}, which the network reads.")
        return self._proved[signal]


def _as_threshold(encoder: Encoder, test: Comparator) -> tuple[list[Term], int]:
    """Terms that reach the bound exactly when the test holds."""
    port, constant = encoder.ports[test.port], int(test.constant)
    bits = [2 * (FIRST_INPUT + encoder.lsbs[test.port] + place) for place in range(port.width)]
    weights = [1 << place for place in range(port.width)]
    if test.relation == ">":
        weights[-1] *= -1 if port.signed else 1
        return list(zip(bits, weights, strict=True)), constant + 1
    agreeing = [bit if constant >> place & 1 else bit ^ 1 for place, bit in enumerate(bits)]
    is_possible = port.lowest <= constant <= port.highest
    return list(zip(agreeing, weights, strict=True)), sum(weights) + (not is_possible)
