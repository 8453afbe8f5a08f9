"""How many LUTs a nanosecond is worth in each layer, and how hard to search."""

from math import log2

from bnn_sweep.compiler.counters import GENERIC_SHAPES, XILINX_SHAPES
from bnn_sweep.compiler.logic import Logic
from bnn_sweep.compiler.planner import Search
from bnn_sweep.ir.layers import ArgmaxLayer, CountingLayer
from bnn_sweep.ir.network import Network

# The share of the circuit's LUTs that is worth paying to save a nanosecond.
SHARE_PER_NS = {"area": 0.02, "delay": 2.0}
LUTS_PER_WEIGHT = 0.15


def search_for(logic: Logic, network: Network, sums: int) -> Search:
    """A layer is as slow as its slowest sum, so its sums divide the price of its delay between them."""
    luts = sum(
        max(len(layer), LUTS_PER_WEIGHT * int(layer.fan_in.sum())) if isinstance(layer, CountingLayer) else len(layer)
        for layer in (*network.layers, network.output)
    )
    worth = SHARE_PER_NS[logic.options.optimize] * luts / sums
    if isinstance(network.output, ArgmaxLayer) and logic.part == "output":
        worth /= 4  # the tournament, not the counts, takes most of this layer's time
    # A power of two lets similar networks reuse each other's plans.
    rate = 2.0 ** round(log2(worth))
    return Search(XILINX_SHAPES if logic.has_chains else GENERIC_SHAPES, rate, beam=12 if sums <= 16 else 4)
