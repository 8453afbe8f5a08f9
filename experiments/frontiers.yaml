# @package _global_
# Accuracy against LUTs on the paper's three tasks.
defaults:
  - override /sweep: frontier
sweep:
  cases:
    - [app=ids]
    - [app=hep]
    - [app=imaging]
  draw_figures: true
