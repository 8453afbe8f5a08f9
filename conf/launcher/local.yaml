# @package _global_
launcher:
  name: local
