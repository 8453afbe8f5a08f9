"""A run as the rest of the product sees it. The names of its tags and files are a stored format."""

from dataclasses import dataclass, field

KIND, SWEEP, TRIAL, DATA, COMPILER, ERROR = "kind", "sweep", "trial_key", "data_fingerprint", "compiler", "error"
PRODUCT = "bnn_sweep_format"  # the tag that marks our runs among others in a shared store
CONFIG_FILE, EVALUATION_FILE, ROWS_FILE = "config.yaml", "evaluation.json", "rows.npz"


@dataclass(frozen=True)
class Run:
    id: str
    name: str
    app: str
    status: str
    started_ms: int
    url: str  # its page in the MLflow UI
    params: dict[str, str] = field(repr=False)
    metrics: dict[str, float] = field(repr=False)
    tags: dict[str, str] = field(repr=False)

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def is_whole(self) -> bool:
        """A run is marked finished only once all of it is stored."""
        return self.status == "FINISHED"

    @property
    def is_trial(self) -> bool:
        return self.tags[KIND] == "trial"

    @property
    def data(self) -> str:
        return self.tags.get(DATA, "")

    @property
    def backend(self) -> str:
        return self.params.get("backend", "imported")

    @property
    def shape(self) -> tuple[int, int] | None:
        """A dense trial's hidden layers, and the neurons in each."""
        is_dense = "model.layers" in self.params
        return (int(self.params["model.layers"]), int(self.params["model.neurons"])) if is_dense else None

    @property
    def score(self) -> float:
        """What runs are ranked by. It never depends on test rows."""
        return self.metrics.get("selection_score", -1.0)


@dataclass(frozen=True)
class Record:
    """Everything to be stored for a new run."""

    app: str
    name: str
    started_ms: int
    params: dict[str, str]
    tags: dict[str, str]
    metrics: dict[str, float] = field(default_factory=dict)
    curves: dict[str, list[float]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
