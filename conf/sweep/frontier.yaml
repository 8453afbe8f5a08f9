# @package _global_
# Truth-table networks of many sizes, or several settings at budget.luts.
sweep:
  name: frontier
