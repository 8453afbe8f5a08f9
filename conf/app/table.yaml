# @package _global_
app: table
