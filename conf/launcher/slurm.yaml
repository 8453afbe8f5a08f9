# @package _global_
launcher:
  name: slurm
