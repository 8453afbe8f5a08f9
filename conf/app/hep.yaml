# @package _global_
app: hep
data:
  source: hep
