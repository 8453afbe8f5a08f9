"""`Design`: the Verilog that a job measures."""

from dataclasses import dataclass

from bnn_sweep.synthesis.spec import Style


@dataclass(frozen=True)
class Design:
    """`top` has the ports `x` and `y`, and if `clocked` also `clk`.

    `estimated_luts` serves only to refuse a circuit that cannot fit, so it should err on the low side.
    `variant` names a circuit built with other than the default options, and goes into its metrics' names.
    """

    verilog: str
    top: str
    input_width: int
    output_width: int
    clocked: bool = False
    style: Style = "optimised"
    estimated_luts: int | None = None
    run_id: str | None = None
    variant: str = ""
