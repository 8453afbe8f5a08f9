# @package _global_
synth:
  tool: vivado
