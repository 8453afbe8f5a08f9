"""However a table is saved, it gives the same data set and the same codes, or a message that names the cause."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bnn_sweep.data import limits
from bnn_sweep.data.readers import delimited
from bnn_sweep.support.errors import UserError
from tests.tables import codes_of, flows, load, ports_of, refusal, row_count, saved

pytestmark = pytest.mark.usefixtures("workspace")
FLOWS = flows()


def text(frame=FLOWS, **options):
    return frame.to_csv(**{"index": False, **options})


def grouped(thousands, point):
    marks = str.maketrans({",": thousands, ".": point})
    return FLOWS.assign(**{name: [f"{x:,}".translate(marks) for x in FLOWS[name]] for name in ("flow rate", "packets")})


TEXTS = {
    "semicolons and decimal commas": text(sep=";", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "tabs": text(sep="\t"),
    "bars": text(sep="|"),
    "BOM and CRLF": "\ufeff" + text(lineterminator="\r\n"),
    "CR": text(lineterminator="\r"),
    "empty lines": "\n" + text(lineterminator="\n\n") + ",,,,\n,,,,\n",
    "title": "Flows, by kind; 2024\n\n" + text(),
    "padded title": "kind;;;;\n;;;;\n" + text(sep=";", decimal=","),
    "separator hint": "sep=;\n" + text(sep=";"),
    "two rows of names": "a,b,c,d,e\n" + text(),
    "case and spaces in names": text(FLOWS.rename(columns=lambda name: f" {name.upper()} ")),
    "spaces around labels": text(FLOWS.assign(kind=FLOWS.kind + " ")),
    "one label in capitals": text().replace("attack", "ATTACK", 1),
    "quotes after spaces": text(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "trailing separators": text(lineterminator=",\n"),
    "an index": text(index=True),
    "a line break in a cell": text(FLOWS.assign(note='two\n"lines"')),
    "thousands commas": text(grouped(",", ".")),
    "thousands points": text(grouped(".", ","), sep=";"),
    "thousands spaces": text(grouped("\xa0", ","), sep=";"),
    "exponents": text(float_format="%.10E"),
    "typographic minus": text().replace("-", "−"),
}
FILES = {
    **{f"t.csv.{suffix}": lambda path: FLOWS.to_csv(path, index=False) for suffix in ("gz", "bz2", "xz", "zip")},
    "t.parquet": lambda path: FLOWS.astype({"proto": "category", "packets": "category"}).to_parquet(path),
    "t.xlsx": lambda path: FLOWS.to_excel(path, index=False, startrow=2, startcol=1),
    "t.npz": lambda path: np.savez(path, **{name: np.array(FLOWS[name].tolist()) for name in FLOWS}),
}


def assert_same_as_plain(path, **options):
    plain = load(saved(FLOWS, "plain.csv"))
    assert load(path, **options).fingerprint == plain.fingerprint
    assert np.array_equal(codes_of(plain.problem.encoder, path, **options)[plain.test_row_numbers], plain.test.codes)


@pytest.mark.parametrize("block", [600, 1 << 20])
@pytest.mark.parametrize("form", TEXTS)
def test_every_way_of_saving_text(form, block, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    assert_same_as_plain(saved(TEXTS[form]))


@pytest.mark.parametrize("name", FILES)
def test_every_format(name):
    FILES[name](name)
    assert_same_as_plain(name)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_off(name):
    FILES[name](name)
    Path(name).write_bytes(Path(name).read_bytes()[:500])
    message = refusal(load, name)
    assert message.startswith(f"{name} cannot be read: ") and message.endswith(". Save or fetch it again.")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(encoding):
    FLOWS.assign(é="x").to_csv("t.csv", index=False, encoding=encoding)
    assert refusal(load, "t.csv").startswith("t.csv is not utf-8 text. Save it as CSV UTF-8, or name its encoding")
    assert_same_as_plain("t.csv", encoding=encoding)


def test_the_sheet_with_the_label_is_found():
    def workbook(**sheets):
        with pd.ExcelWriter("t.xlsx") as book:
            for title, frame in sheets.items():
                frame.to_excel(book, sheet_name=title, index=False)

    workbook(notes=pd.DataFrame({"read me": ["hello"]}), empty=pd.DataFrame(), data=FLOWS)
    assert_same_as_plain("t.xlsx")
    workbook(old=flows(seed=1), new=FLOWS)
    assert refusal(load, "t.xlsx") == "t.xlsx has the columns on several sheets: old, new. Choose one with data.sheet."
    assert_same_as_plain("t.xlsx", sheet="new")


def test_a_matrix_in_npz_gives_numbered_columns_and_nothing_is_unpickled():
    np.savez("t.npz", X=FLOWS[["flow rate", "packets"]].to_numpy(), y=FLOWS.is_new.to_numpy())
    assert list(ports_of(load("t.npz", label="y"))) == ["X0", "X1"]
    np.savez("t.npz", X=np.array([{}, {}]), y=[0, 1])
    assert "Object arrays cannot be loaded" in refusal(load, "t.npz", label="y")


def test_a_file_without_a_header_counts_its_columns():
    path = saved(text(FLOWS[["flow rate", "packets", "kind"]], header=False))
    assert row_count(load(path, label="x2")) == len(FLOWS)


def with_cell(name, cell, row=70):
    frame = FLOWS.astype({name: object})
    frame.loc[row, name] = cell
    return frame


AS_TEXT = "To read the column as categories, pass data.text=[packets]."
REFUSALS = {
    "": "t.csv is empty. Pass a table with a header and rows.",
    "\ufeff\n\n": "t.csv is empty. Pass a table with a header and rows.",
    "a,kind\n": "t.csv has a header but no rows. Pass a table with data in it.",
    "a,kinds\n1,x\n": 't.csv has no column "kind", which data.label names. Did you mean "kinds"?',
    "a,b\n1,kind\n2,x\n": 't.csv has no column "kind", which data.label names. Choose from a, b.',
    "a,a,kind\n1,2,x\n": 't.csv has 2 columns named "a". Rename all but one.',
    "1,0\n2,1\n": 't.csv has no header, so no column "kind". Add one, or count the columns from x0: data.label=x0 '
    "is the first and data.label=x1 the last.",
    "a;kind\n1.234;x\n": 't.csv: "1.234" may have a decimal mark or a thousands mark. Pass data.decimal=point or '
    "data.decimal=comma.",
    'packets,kind\n"1,234",x\n': 't.csv, line 2: column "packets" holds "1,234", whose decimal mark is unclear or '
    f"unlike the others. Fix the cell, or pass data.decimal=point or data.decimal=comma. {AS_TEXT}",
    text() + "1,2,3,4,5,6\n": "t.csv, line 92: 6 cells, where the table has 5 columns. Mend or delete the line, or "
    "pass data.separator.",
    text() + '1,2,tcp,True,"attack\n1,2,tcp,True,attack\n': "t.csv, line 92: a quotation mark is not closed at its "
    "cell's end.",
    text() + "Total,2,,,\n": 't.csv, line 92: "Total" begins a row of totals, which is no case. Delete the row.',
    "\n" + text(with_cell("packets", "n/a")): 't.csv, line 73: column "packets" holds "n/a" among numbers. Fix the '
    f"cell, or pass data.missing=[n/a]. {AS_TEXT}",
    text(FLOWS.assign(packets=["?"] * 80 + list(range(10)))): 't.csv, line 2: column "packets" holds "?" among '
    f"numbers. Fix the cell, or pass data.missing=[?]. {AS_TEXT}",
    text(FLOWS.assign(packets=[f"${n}" for n in range(90)])): 't.csv, line 2: column "packets" holds numbers with '
    f'units or signs around them, such as "$0". Save them as plain numbers. {AS_TEXT}',
}


@pytest.mark.parametrize("content", REFUSALS, ids=range(len(REFUSALS)))
def test_refusals(content, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 600)
    assert refusal(load, saved(content)) == REFUSALS[content]


@pytest.mark.parametrize("cell", ["n/a", "-999"])
def test_words_for_missing_travel_with_the_encoder(cell):
    path = saved(with_cell("packets", cell))
    encoder = load(path, missing=(cell,)).problem.encoder
    assert codes_of(encoder, path)[70, 1] == encoder.ports[1].missing


def test_text_that_begins_with_numbers_keeps_its_spelling(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 300)
    dataset = load(saved(FLOWS.assign(proto=["007"] * 30 + ["NA", "udp", "tcp"] * 20)))
    assert ports_of(dataset)["proto"].categories == ("007", "NA", "tcp", "udp")


@pytest.mark.parametrize("words", [("192.168.100.200", "192.168.100.201"), ("1st", "2nd"), ("10-19", "20-29")])
def test_text_with_digits_in_it_is_text(words):
    dataset = load(saved(text(FLOWS.assign(proto=words * 45), sep=";", decimal=",")))
    assert ports_of(dataset)["proto"].categories == words


def test_whole_numbers_beyond_a_double_are_exact_beside_missing_ones(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 600)
    numbers = [5] * 30 + [2**61 + 1, None, 2**61 + 2] * 20
    dataset = load(saved(FLOWS.assign(packets=pd.array(numbers, "Int64"))))
    expected = [numbers[row] or ports_of(dataset)["packets"].missing for row in dataset.test_row_numbers]
    assert dataset.test.codes[:, 1].tolist() == expected


def test_the_limits(monkeypatch):
    wide = ",".join(f"c{index}" for index in range(5000)) + "\n"
    assert refusal(load, saved(wide)) == "t.csv has 5,000 columns, and the limit is 4,096. Save it with fewer."
    monkeypatch.setattr(limits, "MAX_CELLS", 400)
    message = "t.csv has more than 80 rows, the limit for 5 columns. Train on a sample of them."
    assert refusal(load, saved(FLOWS)) == message


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 30), st.text(',;"\n\r\t -.e1é#', max_size=4)), max_size=4)
)
def test_damaged_text_never_gives_a_traceback(edits):
    content = text(FLOWS[:12])
    for start, length, insert in edits:
        content = content[:start] + insert + content[start + length :]
    try:
        assert row_count(load(saved(content))) <= content.count("\n") + content.count("\r")
    except UserError as error:
        assert "t.csv" in str(error)


@pytest.mark.parametrize("names", [["# of flows"], ["400", "410"], ["=1+1", "*/", "é"], ["a", "A", "a b", "a_b"]])
def test_odd_names_are_names(names):
    inputs = FLOWS.iloc[:, [1] * len(names)].set_axis(names, axis=1) + np.arange(len(names))
    dataset = load(saved(inputs.assign(kind=FLOWS.kind)))
    assert list(ports_of(dataset)) == names
    assert np.array_equal(
        codes_of(dataset.problem.encoder, saved(inputs))[dataset.test_row_numbers], dataset.test.codes
    )
