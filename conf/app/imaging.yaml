# @package _global_
app: imaging
data:
  source: imaging
