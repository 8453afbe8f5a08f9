# @package _global_
# The shapes of the paper's figures 3 to 5.
sweep:
  name: grid
  over:
    - model.layers=1,2,3
    - model.neurons=range(25,201,25)
