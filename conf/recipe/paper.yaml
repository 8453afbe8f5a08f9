# @package _global_
# BinaryNet, as Murovič and Trost ran it.
recipe:
  name: paper
  epochs: 100
  batch_size: 100
  learning_rate: 3.0e-3
  final_learning_rate: 3.0e-7
  schedule: exponential
  glorot_rates: true
  initial_weights: 1.0
  weight_decay: 0.0
  loss: squared_hinge
  max_input_noise: 0.0
