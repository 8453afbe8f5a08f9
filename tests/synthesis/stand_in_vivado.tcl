# Vivado's commands as the flow uses them. Each takes only options that the Tcl Command Reference (UG835) lists.
namespace eval mock {
    variable arguments [lassign $::argv fault only_for luts]
    variable sources ""
    variable stage none

    proc read_file {path} {
        set file [open $path]
        set text [read $file]
        close $file
        return $text
    }

    proc say {line} {
        puts $line
        puts $::mock::log $line
        flush $::mock::log
    }

    proc strikes {fault} {
        expr {$::mock::fault eq $fault && ($::mock::only_for eq "" || [string first $::mock::only_for [read_file job.json]] >= 0)}
    }

    # Returns a dictionary of the options, with the one bare argument under "".
    proc options {words valued flags} {
        set found {}
        while {[llength $words]} {
            set words [lassign $words word]
            if {$word in $valued} {
                set words [lassign $words value]
                dict set found $word $value
            } elseif {$word in $flags} {
                dict set found $word 1
            } elseif {[string match -* $word] || [dict exists $found ""]} {
                error "Unknown option '$word'"
            } else {
                dict set found "" $word
            }
        }
        return $found
    }

    proc command {name valued flags stages body} {
        proc ::$name {args} "
            mock::say \"$name \$args\"
            if {\$mock::stage ni {$stages}} {error \"$name cannot follow \$mock::stage\"}
            set options \[mock::options \$args {$valued} {$flags}\]
            $body"
    }

    proc report {options title body} {
        set text [join [list \
            "| Tool Version : Vivado v.2024.2 (lin64) Build 0" "| Design       : $::mock::top" \
            "| Device       : $::mock::part" "| Design State : $::mock::stage" "" $title "" {*}$body "" "" ""] \n]
        if {[dict exists $options -return_string]} {return $text}
        if {[strikes no_reports]} return
        set file [open [dict get $options -file] w]
        puts $file $text
        close $file
    }
}

mock::command read_verilog {-library} {-sv} none {
    foreach path [dict get $options ""] {append mock::sources [mock::read_file $path]}
}
mock::command read_xdc {-mode} {} none {set mock::constraints [mock::read_file [dict get $options ""]]}
mock::command get_ports {} {} Synthesized {
    if {![regexp "input wire [dict get $options {}]\\M" $mock::sources]} {error "No ports matched"}
    dict get $options ""
}
mock::command get_cells {} {} Routed {
    if {![regexp "\\w+ [dict get $options {}] \\(" $mock::sources]} {error "No cells matched"}
    dict get $options ""
}
mock::command create_clock {-name -period} {} Synthesized {expr {1 / [dict get $options -period]}}
mock::command synth_design {-top -part -mode} {} none {
    set mock::top [dict get $options -top]
    set mock::part [dict get $options -part]
    if {![regexp "module $mock::top\\M" $mock::sources]} {error "module '$mock::top' not found"}
    set mock::stage Synthesized
    eval $mock::constraints
}
mock::command opt_design {} {} Synthesized {set mock::stage Optimized}
mock::command place_design {} {} Optimized {
    if {[mock::strikes hang]} {mock::say "process [pid]"; after 600000}
    if {[mock::strikes crash]} {mock::say "Abnormal program termination (11)"; exit 139}
    if {[mock::strikes error]} {
        mock::say {ERROR: [Place 30-99] Placer failed with error: 'stand-in'}
        error "Command failed: Placer could not place all instances"
    }
    set mock::stage Placed
}
mock::command phys_opt_design {} {} Placed {}
mock::command route_design {} {} Placed {set mock::stage Routed}
mock::command report_utilization {-file -cells} {-return_string} {Optimized Routed} {
    set registers [expr {[dict exists $options -cells] ? 0 : 99}]
    mock::report $options "Utilization Design Information" [list \
        "| Site Type       | Used | Fixed | Prohibited | Available | Util% |" \
        "| Slice LUTs      | $mock::luts | 0 | 0 | 53200 | 2.32 |" \
        "| Slice Registers | $registers | 0 | 0 | 106400 | 0.00 |"]
}
mock::command report_timing_summary {-file -max_paths} {} Routed {
    mock::report $options "Timing Summary Report" {
        "    WNS(ns)      TNS(ns)" "    -------      -------" "      7.250        0.000" ""
        "| Timing Details" "" "Max Delay Paths" "Slack (MET) :  7.250ns"
        "  Path Type:  Setup (Max at Slow Process Corner)" "  Data Path Delay:  12.500ns" ""
        "Pulse Width Checks"
    }
}
mock::command report_power {-file} {} Routed {
    mock::report $options "Power Report" {
        "| Total On-Chip Power (W) | 0.321 |" "| Dynamic (W) | 0.215 |" "| Device Static (W) | 0.106 |"
    }
}

set mock::launch [mock::options $mock::arguments {-mode -source -log} {-notrace -nojournal}]
set mock::log [open [dict get $mock::launch -log] w]
if {[dict get $mock::launch -mode] ne "batch"} {error "only batch mode ends by itself"}
if {[catch {source [dict get $mock::launch -source]} message]} {
    mock::say "ERROR: \[Common 17-69\] $message"
    exit 1
}
