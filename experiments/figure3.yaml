# @package _global_
# The paper's figure 3: accuracy against neurons on ids.
defaults:
  - override /app: ids
  - override /sweep: grid
  - override /recipe: paper
sweep:
  draw_figures: true
