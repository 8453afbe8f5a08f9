# A key's default stands in its dataclass (see bnn_sweep/commands/config.py); these groups hold what differs.
defaults:
  - _self_
  - model: null
  - recipe: null
  - backend: null
  - sweep: null
  - synth: null
  - launcher: null
  - app: null
  - experiment: null
