"""CSV and TSV. Arrow parses regular blocks of lines, and the csv module those with anything unusual in them."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bnn_sweep.data.limits import MAX_LINE_CHARACTERS, require_size
from bnn_sweep.data.readers.batch import Batch, Places
from bnn_sweep.data.readers.header import HEADER_ROWS, Header, find_header
from bnn_sweep.data.readers.streams import open_unpacked
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.support.errors import UserError, require

BLOCK_CHARACTERS = 1 << 23
MAX_LINES_IN_A_CELL = 10_000
SEPARATORS = "\t;|,"  # on a tie the first wins: commas are also decimal marks

csv.field_size_limit(MAX_LINE_CHARACTERS)


def delimited_batches(path: Path, spec: DataSpec, wanted: Collection[str]) -> Iterator[Batch]:
    with open_unpacked(path) as (stream, share_read):
        blocks = _blocks(path, io.TextIOWrapper(stream, spec.encoding))
        first = next(blocks, "").removeprefix("\ufeff")
        lines = [line + "\n" for line in first.split("\n", HEADER_ROWS)[:HEADER_ROWS]]
        separator = "\t" if spec.separator == "tab" else spec.separator or _find_separator(lines)
        header, skipped = _read_header(path, lines, separator, wanted)
        line = skipped + 1
        for block in chain([first[sum(map(len, lines[:skipped])) :]], blocks):
            count = block.count("\n")
            regular = _parse_regular(block, count, separator, len(header.names))
            columns, offsets = regular or _parse_irregular(path, block, line, separator, header)
            places = Places(str(path), "line", line + offsets)
            yield Batch(header.names, columns, places, share_read(), header.is_written, separator, may_have_gaps=True)
            line += count


def _blocks(path: Path, text: TextIO) -> Iterator[str]:
    """Whole lines, never cut inside quotes."""
    while block := text.read(BLOCK_CHARACTERS):
        if "\0" in block:
            raise UnicodeError  # UTF-16, or no text at all
        rest: list[str] = []
        quotes = block.count('"') if '"' in block else 0
        # A quotation mark that stays open this long is an inch sign or a fault, and no cell with line breaks.
        for line in islice(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), MAX_LINES_IN_A_CELL):
            require(len(line) < MAX_LINE_CHARACTERS, f"{path} has a line of a million characters, so it is no table.")
            rest.append(line)
            quotes += line.count('"')
            if quotes % 2 == 0:
                break
        block += "".join(rest)
        yield block if block.endswith("\n") else block + "\n"


def _find_separator(lines: Sequence[str]) -> str:
    """The one that cuts most lines into equally many cells. csv.Sniffer is misled by titles and decimal commas."""

    def even_rows(separator: str) -> int:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        count = max((count for width, count in widths.items() if width > 1), default=0)
        return count if count * 10 > widths[1] else 0

    best = max(SEPARATORS, key=even_rows)
    return best if even_rows(best) else ","


def _read_header(path: Path, lines: Sequence[str], separator: str, wanted: Collection[str]) -> tuple[Header, int]:
    """The header, and how many lines lie above the data."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
    require(any(cell.strip() for row in rows for cell in row), f"{path} is empty. Pass a table with a header and rows.")
    header = find_header(rows, wanted)
    require_size(str(path), 0, len(header.names))
    return header, ends[header.first_data_row]


def _parse_regular(block: str, lines: int, separator: str, width: int) -> tuple[list[pa.Array], np.ndarray] | None:
    """None unless each line is one row of the header's width."""
    if '"' in block and (f'{separator} "' in block or block.count('"') % 2):
        return None
    names, content = list(map(str, range(width))), block.encode()
    with suppress(pa.ArrowInvalid):
        table = pa.csv.read_csv(
            pa.BufferReader(content),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            pa.csv.ParseOptions(delimiter=separator),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        if len(table) == lines:
            return [column.combine_chunks() for column in table.columns], np.arange(lines)
    return None


def _parse_irregular(
    path: Path, block: str, line: int, separator: str, header: Header
) -> tuple[list[pa.Array], np.ndarray]:
    reader = csv.reader(io.StringIO(block), delimiter=separator, skipinitialspace=True, strict=True)
    width = len(header.names)
    named = max(index + 1 for index, name in enumerate(header.names) if name)
    rows, offsets, offset = [], [], 0
    try:
        for row in reader:
            if len(row) == width or (len(row) >= named and not "".join(row[width:]).strip()):
                rows.append(row if len(row) == width else (row + [""] * width)[:width])
                offsets.append(offset)
            elif "".join(row).strip() and not row[0].startswith("# "):
                raise UserError(
                    f"{path}, line {line + offset}: {len(row)} cells, where the table has {named} columns. "
                    "Mend or delete the line, or pass data.separator."
                )
            offset = reader.line_num
    except csv.Error:
        raise UserError(f"{path}, line {line + offset}: a quotation mark is not closed at its cell's end.") from None
    columns = [pa.array([row[index] or None for row in rows], pa.string()) for index in range(width)]
    return columns, np.array(offsets, np.int64)
