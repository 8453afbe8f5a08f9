// Registers on every input and output, so that delay and power are measured between real clock edges.
// The circuit stays a module of its own, so that its cells can be counted without these registers.
module ${wrapper} (
    input wire clk,
    input wire [${input_width}-1:0] x,
    output reg [${output_width}-1:0] y
);
    wire clock;
    reg [${input_width}-1:0] question;
    wire [${output_width}-1:0] answer;

    ${clock_driver}

    always @(posedge clock) begin
        question <= x;
        y <= answer;
    end

    (* keep_hierarchy = "yes" *) (* dont_touch = "true" *)
    ${top} circuit (${clock_ports}.x(question), .y(answer));
endmodule
