"""How large a table may be. docs/your-data.md states these."""

from bnn_sweep.support.errors import require

MAX_ROWS = 20_000_000
MAX_COLUMNS = 4_096
MAX_CELLS = 500_000_000
MAX_CLASSES = 256
MAX_CATEGORIES = 1_023  # rarer ones share the code of unseen text
MAX_LINE_CHARACTERS = 1 << 20


def require_size(source: str, rows: int, columns: int) -> None:
    require(
        columns <= MAX_COLUMNS,
        f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save it with fewer.",
    )
    most = min(MAX_ROWS, MAX_CELLS // max(1, columns))
    require(
        rows <= most,
        f"{source} has more than {most:,} rows, the limit for {columns:,} columns. Train on a sample of them.",
    )
