"""`job.json`: what a job folder is, so that it can be run and read wherever it is moved."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import get_args

from bnn_sweep.support.errors import UserError
from bnn_sweep.synthesis.spec import Style, SynthSpec

MANIFEST = "job.json"
FORMAT = "bnn-sweep job 1"
WRAPPER_PREFIX = "bnn_job_"


@dataclass(frozen=True)
class Manifest:
    spec: SynthSpec
    top: str
    style: Style
    variant: str
    run_id: str | None
    digest: str  # of the Verilog, the part and the clock
    written: dict[str, str] = field(default_factory=dict)  # each file's digest, to tell if a user has edited it

    @property
    def wrapper(self) -> str:
        """The wrapper's module name. Vivado prints it in each report, which ties the report to this job."""
        return WRAPPER_PREFIX + self.digest

    def text(self) -> str:
        fields = asdict(self)
        spec = fields.pop("spec") | {"part": self.spec.chip}
        del spec["jobs"]
        return json.dumps({"format": FORMAT, **spec, **fields}, indent=2) + "\n"


def read_manifest(folder: Path) -> Manifest | None:
    """None where the folder has no `job.json`."""
    path = folder / MANIFEST
    if not path.exists():
        return None
    try:
        fields = json.loads(path.read_bytes())
        spec = SynthSpec(**{key: fields[key] for key in ("tool", "part", "clock_mhz", "time_limit_s")})
        manifest = Manifest(spec, *(fields[key] for key in ("top", "style", "variant", "run_id", "digest", "written")))
        texts = manifest.top, manifest.variant, manifest.digest, manifest.run_id or ""
        known = fields["format"] == FORMAT and manifest.style in get_args(Style) and isinstance(manifest.written, dict)
        if known and all(isinstance(text, str) for text in texts):
            return manifest
    except (OSError, ValueError, KeyError, TypeError, UserError):
        pass
    raise UserError(f"{path} is damaged, or was not written by bnn-sweep. Restore it, or move it away.")
