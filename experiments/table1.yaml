# @package _global_
# The three shapes of the paper's Table 1, with three seeds each.
sweep:
  name: table1
  cases:
    - [app=ids, model=table1_ids]
    - [app=hep, model=table1_hep]
    - [app=imaging, model=table1_imaging]
  over:
    - seed=0,1,2
  draw_figures: true
