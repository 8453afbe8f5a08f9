import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from bnn_sweep.data.frames import dataset_from_frame
from bnn_sweep.data.spec import DataSpec
from tests.tables import codes_of, flows, load, ports_of, refusal, row_count, saved

pytestmark = pytest.mark.usefixtures("workspace")
FLOWS = flows(180)
SHUFFLE = np.random.default_rng(0).permutation(180)


def test_the_summary():
    assert load(
        saved(FLOWS.assign(id=range(180), note="ok", kind=["attack", "normal"] * 90)), positive="Attack"
    ).summary.splitlines() == [
        "t.csv: 180 rows",
        "  Rows      100 training, 20 validation, 60 test (stratified, data.seed=0)",
        "  Classes   attack 50.0% (positive), normal 50.0%",
        "  Columns   is_new: boolean, 1 bit",
        "            flow rate: real, 12 bits",
        "            proto: text, 2 bits",
        "            packets: whole number, 15 bits",
        "  Input     30 bits",
        "  Left out  note: it has one value",
        "            id: it is an identifier",
    ]


def test_the_split_is_stratified_and_seeded():
    path = saved(FLOWS.assign(kind=["a"] * 144 + ["b"] * 33 + ["c"] * 3))
    dataset = load(path)
    counts = [
        np.bincount(rows.labels).tolist() for rows in (dataset.problem.train, dataset.problem.valid, dataset.test)
    ]
    assert counts == [[80, 18, 1], [16, 4, 1], [48, 11, 1]]
    assert load(path).fingerprint == dataset.fingerprint != load(path, seed=1).fingerprint


def test_nothing_is_fitted_on_test_rows():
    before = load(saved(FLOWS), encoder="auto")
    changed = FLOWS.copy()
    changed.loc[before.test_row_numbers, ["flow rate", "packets", "proto"]] = [np.nan, -(10**9), "new"]
    after = load(saved(changed), encoder="auto")
    assert after.problem.features == before.problem.features
    assert after.fingerprint != before.fingerprint


def test_another_unit_changes_the_fingerprint_although_the_codes_stay():
    before, after = (load(saved(FLOWS.assign(**{"flow rate": FLOWS["flow rate"] * unit}))) for unit in (1, 2))
    assert np.array_equal(before.test.codes, after.test.codes) and before.fingerprint != after.fingerprint


def test_a_group_stays_on_one_side():
    dataset = load(saved(FLOWS.assign(packets=SHUFFLE % 18)), group="packets", keep=("packets",))
    sides = [set(rows.codes[:, 1].tolist()) for rows in (dataset.problem.train, dataset.problem.valid, dataset.test)]
    assert list(map(len, sides)) == [10, 2, 6] and len(set.union(*sides)) == 18


@pytest.mark.parametrize("times", [SHUFFLE // 2, pd.Timestamp("2024-01-01") + pd.to_timedelta(SHUFFLE // 2, "h")])
def test_the_latest_rows_are_tested(times):
    dataset = load(saved(FLOWS.assign(at=times)), time="at")
    assert sorted(SHUFFLE[dataset.test_row_numbers]) == list(range(120, 180)) and "at" not in ports_of(dataset)


def test_day_and_month_are_not_guessed():
    assert refusal(load, saved(FLOWS.assign(at="01/02/2024")), time="at") == (
        't.csv: the time "at" holds "01/02/2024". Write times as numbers or with the year first, such as '
        "2024-03-01 14:30, so that day and month cannot be mistaken."
    )


def test_three_files_are_matched_by_name():
    frames = {"train": FLOWS[:100], "valid": FLOWS[100:130], "test": FLOWS.iloc[90:, ::-1]}
    files = {use: Path(saved(frame, f"{use}.csv")) for use, frame in frames.items()}
    dataset = load(None, **files)
    assert (len(dataset.problem.train), len(dataset.problem.valid)) == (100, 30)
    assert np.array_equal(dataset.test.codes, codes_of(dataset.problem.encoder, files["test"]))
    assert dataset.test_is_novel.tolist() == [0] * 10 + [1] * 80
    assert len(load(None, train=files["train"], test=files["test"]).problem.valid) in (16, 17)
    saved(FLOWS.assign(kind=FLOWS.kind.str[0]), "test.csv")
    assert refusal(load, None, **files).endswith("and training has none of them. Spell them alike.")


def test_weights_follow_their_rows():
    dataset = load(saved(FLOWS.assign(w=SHUFFLE / 4)), weight="w")
    assert np.array_equal(dataset.test.weights, SHUFFLE[dataset.test_row_numbers] / 4) and "w" not in ports_of(dataset)
    assert refusal(load, saved(FLOWS.assign(w=[1, -2] * 90)), weight="w") == (
        't.csv: the weight "w" of data row 2 is -2.0. Every weight must be a number of 0 or more.'
    )


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "9.0", ""], (9, 10)),
        (["0.5", "2", "2"], (0.5, 2.0)),
        (["TRUE", "false", "true"], (False, True)),
        (["Normal", "attack", "=1+1"], ("=1+1", "attack", "Normal")),
        (["1", "2", "other"], ("1", "2", "other")),
    ],
)
def test_classes_are_the_users_labels_in_sorted_order(labels, classes):
    dataset = load(saved(FLOWS.assign(kind=labels * 60)))
    assert repr(dataset.problem.classes) == repr(classes)
    assert row_count(dataset) == 60 * sum(map(bool, labels))


def test_case_can_be_made_to_matter():
    assert load(saved(FLOWS.assign(kind=["a", "A"] * 90)), match_case=True).problem.classes == ("A", "a")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("x", 'has only the class "x". Training needs two or more classes.'),
        (np.arange(3000), "has 3,000 or more values, and the limit is 256 classes."),
        ([0, 1] * 1499 + [0, "?"], 'holds "?" among numbers. Fix the cell, pass data.missing=[?]'),
    ],
)
def test_labels_that_are_no_classes(labels, cause):
    assert refusal(load, saved(flows(3000).assign(kind=labels))).startswith(f't.csv: the label "kind" {cause}')


def test_a_skewed_table_is_balanced_and_its_rare_class_is_positive():
    dataset = load(saved(flows(500).assign(kind=["fraud"] * 5 + ["ok"] * 495)))
    assert dataset.problem.balanced and dataset.positive == 0 and 0 in dataset.problem.valid.labels
    assert not load(saved(FLOWS)).problem.balanced
    assert (
        refusal(load, "t.csv", positive="atack")
        == 'data.positive is "atack", which is no class. Did you mean "attack"?'
    )


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", SHUFFLE + 1, "it is a row number"),
        ("n", np.arange(180) * 37, "it is a row number"),
        ("CustomerID", SHUFFLE * 1009, "it is an identifier"),
        ("who", [f"user {number:x}" for number in SHUFFLE], "it is an identifier or free text"),
        ("day", ["2024-01-01", "2024-01-02"] * 90, "it holds dates"),
        ("same", 7, "it has one value"),
    ],
)
def test_what_is_left_out_can_be_kept(name, values, reason):
    path = saved(FLOWS.assign(**{name: values}))
    assert f"Left out  {name}: {reason}" in load(path).summary and name not in ports_of(load(path))
    assert name in ports_of(load(path, keep=(name,)))


@pytest.mark.parametrize("values", [("dos", "worm", "none"), (1, 2, 0), (True, True, False)])
def test_a_column_that_restates_the_label_stops_the_run(values):
    path = saved(FLOWS.assign(cat=values * 60, kind=["attack", "attack", "normal"] * 60))
    assert refusal(load, path) == (
        't.csv: column "cat" restates the label "kind": each of its values belongs to one class. Pass '
        "data.drop=[cat], or data.keep=[cat] if the circuit will really be given it."
    )
    assert "cat" in ports_of(load(path, keep=("cat",))) and "cat" not in ports_of(load(path, drop=("CAT",)))


@pytest.mark.parametrize("unit", [1, 10])
def test_a_measurement_that_separates_the_classes_does_not(unit):
    iris = load_iris(as_frame=True)
    assert len(ports_of(load(saved((iris.data * unit).round(1).assign(kind=iris.target == 0))))) == 4


def test_ports_can_be_fixed():
    old = load(saved(FLOWS)).problem
    document = {**old.encoder.to_json(), "classes": old.classes}
    ports = Path(saved(json.dumps(document), "ports.json"))
    newer = flows(seed=1).assign(packets=10**6, extra=range(90)).iloc[:, ::-1]
    dataset = load(saved(newer), ports=ports)
    assert dataset.problem.encoder == old.encoder and (dataset.test.codes[:, 1] == old.encoder.ports[1].maximum).all()
    assert "so y would change its meaning" in refusal(load, saved(FLOWS.assign(kind=FLOWS.proto)), ports=ports)
    saved(json.dumps({"inputs": [{"name": "Flow Rate", "width": 8, "signed": True, "scale": 0.01}]}), "ports.json")
    dataset = load(saved(FLOWS), ports=ports)
    assert np.array_equal(dataset.test.codes[:, 0], np.rint(FLOWS["flow rate"][dataset.test_row_numbers] * 0.01))


def test_a_frame_gives_what_its_file_gives():
    frame = FLOWS.convert_dtypes().astype({"proto": object})
    frame.iloc[::7, :4] = pd.NA
    assert (
        dataset_from_frame(frame, DataSpec(label="kind")).fingerprint == load(saved(frame), encoder="auto").fingerprint
    )


@pytest.mark.parametrize("rows", [2, 3, 5, 12])
def test_a_tiny_frame_trains_without_test_rows(rows):
    frame = pd.DataFrame({"a": np.arange(rows) / 3, "y": np.arange(rows) % 2})
    dataset = dataset_from_frame(frame, DataSpec(label="y"), hold_out_test=False)
    assert set(dataset.problem.train.labels) == {0, 1} and len(dataset.problem.valid) and not len(dataset.test)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": -1}, "data.seed must be 0 to 4294967295, not -1."),
        ({"encoder": "thermo"}, 'data.encoder cannot be "thermo". Did you mean "thermometer"?'),
        ({"group": "a", "time": "b"}, "Split by data.group or by data.time, not by both."),
        ({"encoding": "zip"}, 'data.encoding cannot be "zip". Try utf-8, utf-16 or cp1252.'),
        ({"source": "hep"}, "+app=hep brings its own data. For data.path, pass +app=table."),
        ({"drop": ("packet",)}, 't.csv has no column "packet", which data.drop names. Did you mean "packets"?'),
        ({"keep": ("kind",)}, '"kind" is the label, so it can have no other use.'),
    ],
)
def test_bad_options(options, message):
    assert refusal(load, saved(FLOWS), **options) == message


def test_a_frames_intervals_are_categories():
    frame = FLOWS.assign(band=pd.cut(SHUFFLE, [-1, 50, 200]))
    assert ports_of(dataset_from_frame(frame, DataSpec(label="kind")))["band"].categories == ("(-1, 50]", "(50, 200]")


def test_a_test_file_may_spell_numbered_categories_as_pandas_does():
    table = FLOWS.assign(site=SHUFFLE % 5)
    test = Path(saved(table.astype({"site": float}), "test.csv"))
    dataset = load(None, train=Path(saved(table)), test=test, text=("site",))
    assert dataset.test.codes[:, -1].tolist() == table["site"].tolist()
    assert (codes_of(dataset.problem.encoder, test) == dataset.test.codes).all()


def test_the_summary_names_classes_that_a_part_lacks():
    summary = load(saved(FLOWS.assign(day=range(180), kind=["a", "b"] * 60 + ["c"] * 60)), time="day").summary
    assert [line.strip() for line in summary.splitlines() if "no case" in line] == [
        "the training rows hold no case of c",
        "the validation rows hold no case of c",
        "the test rows hold no case of a, b",
    ]


def test_validation_rows_without_weight_cannot_choose_a_run():
    path = saved(FLOWS.assign(day=range(180), w=[1] * 100 + [0] * 80))
    assert refusal(load, path, time="day", weight="w") == (
        't.csv: the weight "w" is 0 in every validation row. Leave rows of weight 0 out of the table.'
    )
