# @package _global_
# The whole paper with the authors' recipe: figures 3 to 5, whose grids hold Table 1's shapes.
defaults:
  - override /sweep: grid
  - override /recipe: paper
sweep:
  name: paper
  cases:
    - [app=ids]
    - [app=hep]
    - [app=imaging]
  draw_figures: true
