# @package _global_
synth:
  tool: yosys
