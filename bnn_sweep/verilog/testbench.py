"""The testbench and its vectors."""

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers
from bnn_sweep.verilog.file_names import TESTBENCH, VECTORS
from bnn_sweep.verilog.templates import render


def testbench_files(name: str, top: str, latency: int, x: Bits, y: Integers, y_bits: int) -> dict[str, str]:
    """Module `<name>_testbench`, which expects `top` to answer `y` to the rows `x`, and the file that it reads."""
    rows, x_bits = x.shape
    x_digits, y_digits = -(-x_bits // 4), -(-y_bits // 4)
    words = np.packbits(x, axis=1, bitorder="little")[:, ::-1]
    lines = (
        f"1_{answer:0{y_digits}x}_{word.tobytes().hex()[-x_digits:]}\n"
        for word, answer in zip(words, y.tolist(), strict=True)
    )
    return {
        TESTBENCH: render("testbench.v", x_bits, y_bits, name=name, top=top, latency=latency, rows=rows),
        VECTORS: "".join(lines),
    }
