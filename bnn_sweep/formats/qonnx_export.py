"""`export format=qonnx`."""

from pathlib import Path

import numpy as np

from bnn_sweep.formats.agreement import probe_rows
from bnn_sweep.formats.qonnx_extra import require_qonnx
from bnn_sweep.ir.arrays import row_batches
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import CheckError, require
from bnn_sweep.support.files import staged_file


def write_qonnx(network: Network, path: Path) -> int:
    """Write a chain of threshold layers, and return on how many rows qonnx's executor confirmed the file.

    Its input i is +1 where `x[i]` is 1, and −1 otherwise. Two classes have one output, which is +1 for class 1 and
    −1 for class 0. More have a score each: the first of the highest wins. A failed check leaves no file.
    """
    require_qonnx()
    import onnx
    from google.protobuf.message import DecodeError

    from bnn_sweep.formats.qonnx_building import PRODUCER, build_model
    from bnn_sweep.formats.qonnx_graph import Graph

    try:
        may_write = not path.exists() or onnx.load_from_string(path.read_bytes()).producer_name == PRODUCER
    except (DecodeError, OSError):
        may_write = False
    require(may_write, f"{path} exists, and bnn-sweep did not write it. Move it, or choose another out=.")
    model, probes = build_model(network), probe_rows(network)
    largest_tensor = max(int(np.prod(each.dims)) for each in model.graph.initializer if each.name.startswith("output"))
    with staged_file(path) as draft:
        draft.write_bytes(model.SerializeToString())
        graph = Graph(onnx.load(draft, "protobuf"))
        batches = row_batches(len(probes), max(network.starts[-1], largest_tensor // 16))
        outputs = np.vstack([graph.execute(probes[rows].astype(np.float32) * 2 - 1) for rows in batches])
        if wrong := np.count_nonzero(graph.chain().classes(outputs) != network.classify_bits(probes)):
            raise CheckError(
                f"The QONNX model differs from the network on {wrong:,} of {len(probes):,} rows, so it was not "
                "written. This is a fault in bnn-sweep: please report it."
            )
    return len(probes)
