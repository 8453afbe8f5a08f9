# @package _global_
backend: lut
