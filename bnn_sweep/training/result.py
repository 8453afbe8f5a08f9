"""What every backend returns."""

from dataclasses import dataclass, field

from bnn_sweep.ir.network import Network


@dataclass(frozen=True)
class Trained:
    network: Network
    curves: dict[str, list[float]]  # a value for each epoch or pass, such as train_loss and epoch_val_accuracy
    metrics: dict[str, float] = field(default_factory=dict)  # such as best_epoch
    # A steadier estimate of accuracy than the validation rows alone give, where the backend has one.
    selection_score: float | None = None
