# @package _global_
launcher:
  name: submitit_local
