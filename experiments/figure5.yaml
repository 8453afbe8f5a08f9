# @package _global_
# The paper's figure 5: accuracy against neurons on imaging.
defaults:
  - override /app: imaging
  - override /sweep: grid
  - override /recipe: paper
sweep:
  draw_figures: true
