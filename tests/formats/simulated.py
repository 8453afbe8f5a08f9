from bnn_sweep.verilog.simulation import simulate
from bnn_sweep.workflows.export import export_network
from tests import needs


def simulated_answers(network, x, folder):
    """What the exported circuit answers in Icarus."""
    needs.program("iverilog")
    export_network(network, folder / "circuit")
    return simulate(folder / "circuit", x, "icarus").tolist()
