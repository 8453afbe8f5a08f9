# @package _global_
app: digits
data:
  source: digits
