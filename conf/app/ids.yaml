# @package _global_
app: ids
data:
  source: ids
