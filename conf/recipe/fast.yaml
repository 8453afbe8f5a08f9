# @package _global_
# AdamW on one cycle. Its values are the defaults of Recipe in bnn_sweep/training/spec.py.
recipe:
  name: fast
