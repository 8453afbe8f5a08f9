"""The files of an export folder. They keep these names whatever the module is called."""

from bnn_sweep.ir.network_file import FILE_NAME as NETWORK

CIRCUIT, REFERENCE, CELL_MODELS, AXIS = "bnn.v", "bnn_reference.v", "cells_xc7.v", "bnn_axis.v"
TESTBENCH, VECTORS = "bnn_testbench.v", "vectors.hex"
HEADER, README, PORTS, REPORT = "bnn.h", "README.md", "ports.json", "report.json"


def of_circuit(generic: bool) -> list[str]:
    """What a simulator needs of the circuit."""
    return [CIRCUIT] if generic else [CELL_MODELS, CIRCUIT]


def of_export(generic: bool, axis: bool) -> list[str]:
    """In the order of writing. The report comes last, and so marks a whole folder."""
    wrappers = [AXIS] if axis else []
    return [TESTBENCH, VECTORS, HEADER, README, PORTS, NETWORK, REFERENCE, *wrappers, *of_circuit(generic), REPORT]
