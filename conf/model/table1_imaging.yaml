# @package _global_
# The shape that the paper's Table 1 gives for imaging.
model:
  layers: 1
  neurons: 150
