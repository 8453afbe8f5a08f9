"""Training with Larq on TensorFlow."""
