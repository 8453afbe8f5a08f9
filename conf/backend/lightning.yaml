# @package _global_
backend: lightning
