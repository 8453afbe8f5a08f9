import gzip

import numpy as np
import pytest

from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.sources import mnist_rows
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.encoder import Encoder
from tests.needs import shared
from tests.tables import codes_of, load, ports_of, refusal, row_count

SUSY, UNSW = "data/susy/SUSY.csv.gz", "data/unsw_nb15/UNSW_NB15_testing-set.csv.gz"


@pytest.fixture
def public(monkeypatch):
    monkeypatch.setenv("BNN_SWEEP_DATA", str(shared("data")))


def sizes(dataset):
    return len(dataset.problem.train), len(dataset.problem.valid), len(dataset.test)


def assert_raw_rows_give_the_test_codes(dataset, path):
    assert np.array_equal(codes_of(dataset.problem.encoder, path)[dataset.test_row_numbers], dataset.test.codes)


def test_digits():
    dataset = load_dataset(DataSpec("digits"))
    assert sizes(dataset) == (998, 200, 599) and dataset.problem.classes == (0, 1) and dataset.is_public


def test_hep_has_the_papers_bits_and_says_that_it_has_fewer_rows(public):
    dataset = load_dataset(DataSpec("hep"))
    encoder = dataset.problem.encoder
    assert sizes(dataset) == (5556, 1111, 3334) and not dataset.problem.features.comparators
    assert 300 < encoder.width <= 318 and len({(port.scale, port.signed) for port in encoder.ports}) == 1
    assert "The paper used 50,000 rows; this copy gives 10,001." in dataset.summary
    assert_raw_rows_give_the_test_codes(dataset, shared(SUSY))
    assert load_dataset(DataSpec("hep", encoder="thermometer")).problem.features.comparators


def test_hep_reads_no_more_than_the_papers_rows(tmp_path, monkeypatch):
    monkeypatch.setenv("BNN_SWEEP_DATA", str(tmp_path))
    (tmp_path / "susy").mkdir()
    rows = "".join(f"{label}" + f",{label}.5" * 18 + "\n" for label in (0, 1)) * 26_000
    (tmp_path / "susy/SUSY.csv.gz").write_bytes(gzip.compress(rows.encode(), 1))
    assert row_count(load_dataset(DataSpec("hep"))) == 50_000


def test_ids_has_the_papers_rows_and_bits(public):
    dataset = load_dataset(DataSpec("ids"))
    parts, ports = (dataset.problem.train, dataset.problem.valid, dataset.test), ports_of(dataset)
    assert np.bincount(np.concatenate([rows.labels for rows in parts])).tolist() == [8589, 17178]
    assert dataset.problem.classes == ("attack", "normal") and len(ports) == 42
    assert (ports["dur"].scale, ports["sttl"].width, ports["stcpb"].width) == (1e6, 8, 32)
    assert_raw_rows_give_the_test_codes(dataset, shared(UNSW))


def test_raw_unsw_stops_at_attack_cat_and_leaves_out_id():
    assert 'column "attack_cat" restates the label' in refusal(load, shared(UNSW), label="label")
    dataset = load(shared(UNSW), label="label", drop=("attack_cat",))
    assert "id" not in ports_of(dataset) and 0.3 < 1 - dataset.test_is_novel.mean() < 0.4
    assert_raw_rows_give_the_test_codes(dataset, shared(UNSW))


@pytest.mark.parametrize(
    ("app", "rows", "bits", "file"),
    [("imaging", (33333, 6667, 20000), 400, "train"), ("mnist", (55000, 5000, 10000), 784, "t10k")],
)
def test_images(public, app, rows, bits, file):
    dataset = load_dataset(DataSpec(app))
    assert sizes(dataset) == rows and dataset.problem.encoder.width == bits
    assert_raw_rows_give_the_test_codes(dataset, shared(f"data/mnist/{file}-images-idx3-ubyte.gz"))


def test_the_published_imaging_network_scores_as_published(public):
    bits = codes_of(Encoder.of_bits(400), shared("data/mnist/t10k-images-idx3-ubyte.gz"), source="imaging")
    for layer in (0, 1):
        weights, thresholds = (
            np.loadtxt(shared(f"data/published_networks/imaging/dump_{part}_{layer}.txt"), ndmin=2) for part in "wt"
        )
        bits = (bits @ weights.T + (1 - bits) @ (1 - weights).T > thresholds.ravel()).astype(float)
    assert np.count_nonzero(bits[:, 0] == (mnist_rows("t10k")[1] > 4)) == 9672
