# @package _global_
# The defaults of ModelSpec in bnn_sweep/training/spec.py.
model: {}
