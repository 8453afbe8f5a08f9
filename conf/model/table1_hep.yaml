# @package _global_
# The shape that the paper's Table 1 gives for hep.
model:
  layers: 2
  neurons: 75
