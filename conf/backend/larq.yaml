# @package _global_
backend: larq
