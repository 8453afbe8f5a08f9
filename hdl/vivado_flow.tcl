# Synthesises, places and routes one circuit out of context, in Vivado's non-project mode:
#
#     vivado -mode batch -source run.tcl -notrace -nojournal -log vivado.log

# Working inside the job's folder keeps its path, whatever that holds, out of every command.
cd [file dirname [file normalize [info script]]]
file delete utilization.rpt timing.rpt power.rpt report.json
source settings.tcl

proc stop_if_too_big {part} {
    set report [report_utilization -return_string]
    if {![regexp -line {^\| (?:Slice|CLB) LUTs.*$} $report row]} return
    set columns [split $row |]
    set used [string trim [lindex $columns 2]]
    set available [string trim [lindex $columns end-2]]
    if {$used > $available} {
        puts "ERROR: the circuit needs $used LUTs, but $part has $available. Choose a larger synth.part or a smaller network."
        exit 1
    }
}

read_verilog circuit.v
read_verilog wrapper.v
read_xdc -mode out_of_context clock.xdc
synth_design -top $top -part $part -mode out_of_context
opt_design
stop_if_too_big $part
place_design
phys_opt_design
route_design

# Only the wrapper's instance "circuit" is counted, so the wrapper's own registers are not.
report_utilization -cells [get_cells circuit] -file utilization.rpt
report_timing_summary -max_paths 10 -file timing.rpt
report_power -file power.rpt
