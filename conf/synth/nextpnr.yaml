# @package _global_
synth:
  tool: nextpnr
