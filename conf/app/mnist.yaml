# @package _global_
app: mnist
data:
  source: mnist
