# @package _global_
# The paper's figure 4: accuracy against neurons on hep.
defaults:
  - override /app: hep
  - override /sweep: grid
  - override /recipe: paper
sweep:
  draw_figures: true
