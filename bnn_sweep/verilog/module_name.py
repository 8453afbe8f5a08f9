"""Which names the top module may have."""

import re

from bnn_sweep.support.errors import require

MAX_LENGTH = 64

# Those of SystemVerilog, which holds Verilog's, and the words that Icarus and Verilator add.
KEYWORDS = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before begin bind bins
binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking cmos config const
constraint context continue cover covergroup coverpoint cross deassign default defparam design disable dist do edge
else end endcase endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface endmodule
endpackage endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event eventually expect
export extends extern final first_match for force foreach forever fork forkjoin function generate genvar global highz0
highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include initial inout input inside
instance int integer interconnect interface intersect join join_any join_none large let liblist library local
localparam logic longint macromodule mailbox matches medium modport module nand negedge nettype new nexttime nmos nor
noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive priority process
program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase
randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1
s_always s_eventually s_nexttime s_until s_until_with scalared semaphore sequence shortint shortreal showcancelled
signed small soft solve specify specparam static std string strong strong0 strong1 struct super supply0 supply1
sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri
tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped use uwire var
vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire with within wone wor wreal xnor xor
"""

VENDOR_CELL = re.compile(
    r"LUT\d(_[2DL])?|CARRY\d|FD[CPRS]E|MUXF\d|MUXCY|XORCY|INV|GND|VCC|GLBL|(I|O|IO)?BUF(G|GCE|H|R|T|DS|IO)?|SRLC?\d+E?|DSP48[A-Z]?\d?"
    r"|RAMB?\d+[A-Z][A-Z\d]*|CCU2\w|PFUMX|L6MUX21|TRELLIS_[A-Z]+",
    re.IGNORECASE,
)


def require_module_name(name: str) -> None:
    """The name also starts C identifiers. Two underscores set our own suffixes apart, so it may not have them."""
    require(
        re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name) and len(name) <= MAX_LENGTH,
        f'name cannot be "{name}". Start with a letter, and use at most {MAX_LENGTH} ASCII letters and digits, '
        "with single underscores between them.",
    )
    for is_taken, owner in (
        (name in KEYWORDS.split(), "a Verilog keyword"),
        (VENDOR_CELL.fullmatch(name), "the name of an FPGA vendor's cell"),
        (name in ("x", "y", "clk"), "the name of a port"),
    ):
        require(not is_taken, f'name cannot be "{name}", which is {owner}. Try name={name}_net.')
