"""Raw rows for a network that is trained already."""

import numpy as np
import pandas as pd
import pytest

from bnn_sweep.data.apps import IMAGES
from bnn_sweep.data.frames import encode_file, encode_frame
from bnn_sweep.data.readers import delimited
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.encoder import Encoder, Port
from tests.tables import codes_of, flows, load, refusal, saved

pytestmark = pytest.mark.usefixtures("workspace")
ENCODER = Encoder(
    (
        Port("flow rate", 6, True, "real", 2.0, missing=5),
        Port("proto", 2, kind="category", categories=("1", "tcp"), missing=3, unseen=2),
    )
)


def test_columns_are_matched_by_name_and_odd_values_have_their_codes():
    path = saved("kind;PROTO;Flow_Rate\nx;TCP;1,5\nx;;\nx;udp;1e9\nx;1;-inf\n")
    assert codes_of(ENCODER, path).tolist() == [[3, 1], [5, 3], [31, 2], [-32, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("flow,proto\n1,tcp\n", 't.csv has no column "flow rate", which the network reads. Did you mean "flow"?'),
        (
            "1,2\n",
            't.csv has no header, and columns are matched by name. Add a first line with names such as "flow rate".',
        ),
        (
            "flow rate,proto\n1,tcp\n\n?,tcp\n",
            't.csv, line 4: column "flow rate" holds "?" among numbers. Fix the cell, or pass data.missing=[?].',
        ),
    ],
)
def test_refusals(content, message):
    assert refusal(codes_of, ENCODER, saved(content)) == message


def test_a_line_of_bare_separators_is_not_guessed_at():
    path = saved("flow rate,proto\n1,tcp\n,\n2,tcp\n")
    assert refusal(codes_of, ENCODER, path) == (
        "t.csv, line 3: every cell is empty, so this may be a gap or a case whose values are all missing. "
        "Pass data.empty_rows=skip or data.empty_rows=answer."
    )
    assert codes_of(ENCODER, path, empty_rows="skip").tolist() == [[2, 1], [4, 1]]
    assert codes_of(ENCODER, path, empty_rows="answer").tolist() == [[2, 1], [5, 3], [4, 1]]
    assert len(codes_of(ENCODER, saved("id,flow rate,proto\n1,,\n,,\n2,2,tcp\n"))) == 2


def test_batches_come_before_the_file_is_read_to_its_end(monkeypatch, workspace):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 600)
    batches = encode_file(ENCODER, DataSpec(path=workspace / saved("flow rate,proto\n" + "1,tcp\n" * 1000 + "?,tcp\n")))
    assert 0 < len(next(batches)) <= 101
    assert "line 1002" in refusal(list, batches)


def test_frames_and_arrays():
    frame = pd.DataFrame({"proto": ["tcp", None, 1], "flow rate": [1.5, None, 3]})
    expected = [[3, 1], [5, 3], [6, 0]]
    assert (
        encode_frame(ENCODER, frame).tolist() == encode_frame(ENCODER, frame.to_numpy()[:, ::-1]).tolist() == expected
    )
    assert encode_frame(Encoder((Port("x2", 4), Port("x0", 4))), np.array([[1, 2, 3]])).tolist() == [[3, 1]]
    assert encode_frame(ENCODER, frame[:0]).shape == (0, 2)


@pytest.mark.parametrize(
    "content", ["1,0,0\n", "a,b,c\n1,0,0\n", "0,1,2\n1,0,0\n", "x2,x1,x0\n0,0,1\n", "label,a,b,c\n1,true,0,0\n"]
)
def test_a_network_without_an_encoder_takes_any_header(content):
    assert codes_of(Encoder.of_bits(3), saved(content)).tolist() == [[1, 0, 0]]


def test_a_network_without_an_encoder_takes_just_its_bits():
    assert refusal(codes_of, Encoder.of_bits(3), saved("1,0,0,1\n")) == (
        "t.csv has 4 columns, and the network takes 3 bits. Pass a file with one column for each, or name the "
        "others in data.drop."
    )
    assert refusal(codes_of, Encoder.of_bits(3), saved("1,0,0\n1,0.5,0\n")) == (
        't.csv, line 2: column "x1" holds 0.5. The network has no encoder, so it takes only 0 and 1.'
    )


@pytest.mark.parametrize("app", IMAGES)
def test_rows_of_pixels(app):
    encoder, pixels = Encoder.of_image(IMAGES[app]), np.random.default_rng(0).integers(0, 256, (3, 784))
    frame, expected = pd.DataFrame(pixels).add_prefix("pixel"), IMAGES[app].apply(pixels)
    labelled = frame.assign(label=[3, 0, 7])
    for content in (labelled.iloc[:, ::-1], labelled[["label", *frame]].to_csv(header=False, index=False)):
        assert np.array_equal(codes_of(encoder, saved(content)), expected)
    assert np.array_equal(encode_frame(encoder, pixels), expected)
    assert refusal(codes_of, encoder, saved(frame / 255)).endswith("Rescale the images.")


def test_a_category_that_is_a_whole_number_is_found_however_it_is_spelled():
    port = Port("zip", 3, kind="category", categories=("007", "01", "1", "12", "x"), missing=6, unseen=5)
    path = saved("zip,other\n7,a\n12.0,a\n01,a\n1,a\n1.0,a\n12.5,a\n120,a\nx,a\n,a\n")
    assert codes_of(Encoder((port,)), path)[:, 0].tolist() == [0, 3, 1, 2, 5, 5, 5, 4, 6]


def test_lists_keep_their_missing_values():
    assert encode_frame(ENCODER, [[1.5, "tcp"], [np.nan, np.nan], [None, None]]).tolist() == [[3, 1], [5, 3], [5, 3]]
    assert refusal(encode_frame, ENCODER, [[1], [1, 2]]) == "Rows must be a table of two dimensions, not 1."


def test_a_column_that_is_not_read_does_not_change_the_decimal_mark():
    encoder = Encoder((Port("v", 11, kind="real", scale=128.0),))
    for content in ('v,tags\n6.096,"1,2"\n', "v\ttags\n6.096\t1,2\n"):
        assert codes_of(encoder, saved(content)).tolist() == [[780]]
    assert codes_of(encoder, saved("v;other\n6,096;1,2\n")).tolist() == [[780]]


@pytest.mark.parametrize(("kind", "separator"), [("integer", ","), ("integer", "\t"), ("real", "\t")])
def test_a_point_that_may_mark_thousands_is_not_guessed_at(kind, separator):
    encoder, content = Encoder((Port("price", 15, kind=kind),)), "price|w\n29.933|{}\n".replace("|", separator)
    assert refusal(codes_of, encoder, saved(content.format(3))) == (
        't.csv: "29.933" may have a decimal mark or a thousands mark. Pass data.decimal=point or data.decimal=comma.'
    )
    assert codes_of(encoder, saved(content.format('"3,5"'))).tolist() == [[29_933]]
    assert codes_of(encoder, saved(content.format(3.5))).tolist() == [[30]]


def test_a_sparse_first_row_is_no_title():
    encoder = Encoder(tuple(Port(f"x{index}", 4, missing=15) for index in (0, 1, 3)), headerless_widths=(5, 4))
    rows = "1,,,2,a\n3,4,5,6,b\n7,7,7,7,a\n"
    for title in ("", "Flows,2024,,,\n"):
        assert codes_of(encoder, saved(title + rows)).tolist() == [[1, 15, 2], [3, 4, 6], [7, 7, 7]]


def test_columns_without_a_header_never_shift():
    table = flows().assign(constant=7)[["packets", "flow rate", "constant", "kind"]]
    first, last, neither = (
        saved(table.iloc[:, order].to_csv(header=False, index=False), f"{name}.csv")
        for name, order in {"first": [3, 0, 1, 2], "last": [0, 1, 2, 3], "neither": [0, 1, 2]}.items()
    )
    label_first, label_last = load(first, label="x0").problem.encoder, load(last, label="x3").problem.encoder
    assert np.array_equal(codes_of(label_last, neither), codes_of(label_first, first))
    assert refusal(codes_of, Encoder.from_json(label_first.to_json()), neither) == (
        "neither.csv has no header and 3 columns, where the training rows had 4. Give it the same columns, or add a "
        'first line that names them as in training, such as "x1".'
    )
    assert refusal(encode_frame, label_first, np.ones((1, 3))) == (
        "The rows have 3 columns, where the training rows had 4. Pass the same columns."
    )
    with_header = Encoder((Port("x0", 4), Port("x1", 4)))
    assert "where the training rows had 2" in refusal(codes_of, with_header, saved("1,5,6\n"))


def test_numbers_in_a_float_column_find_their_category_and_their_missing_word():
    kinds = Port("k", 3, kind="category", categories=("-1", "0.5", "4006381333931"), missing=4, unseen=3)
    encoder = Encoder((kinds, Port("v", 4, missing=15)), missing_words=("-999.9",))
    frame = pd.DataFrame({"k": [-1, 4006381333931, 0.5, 1, None], "v": np.float32([-999.9, 1, 2, 3, 4])})
    expected = [[0, 15], [2, 1], [1, 2], [3, 3], [4, 4]]
    assert encode_frame(encoder, frame).tolist() == codes_of(encoder, saved(frame)).tolist() == expected


def test_a_sheets_empty_row_is_not_guessed_at():
    pd.DataFrame({"flow rate": [1, None, 2], "proto": ["tcp", None, "tcp"]}).to_excel("t.xlsx", index=False)
    assert refusal(codes_of, ENCODER, "t.xlsx").startswith("t.xlsx, row 3: every cell is empty")
    assert codes_of(ENCODER, "t.xlsx", empty_rows="answer").tolist() == [[2, 1], [5, 3], [4, 1]]
    assert codes_of(ENCODER, "t.xlsx", empty_rows="skip").tolist() == [[2, 1], [4, 1]]
