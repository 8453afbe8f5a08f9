import pickle
from zipfile import ZipFile

import pytest

from bnn_sweep.formats import qonnx_extra
from bnn_sweep.formats.reading import FORMATS, load_network
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.support.errors import UserError
from tests.networks import mixed_network, save_network


def refusal(path, *levels):
    with pytest.raises(UserError) as caught:
        load_network(path, *levels)
    return str(caught.value).replace(str(path), "PATH")


@pytest.mark.parametrize(("saved_as", "given"), [("model.onnx", "model.onnx"), ("network.json", ".")])
def test_our_own_file_is_known_by_its_content_or_its_folder(tmp_path, saved_as, given):
    save_network(mixed_network(0), tmp_path / saved_as)
    assert network_to_text(load_network(tmp_path / given)) == network_to_text(mixed_network(0))


@pytest.mark.parametrize("given", [".", "dump_w_0.txt"])
def test_dumps_are_known_by_their_folder_or_one_of_their_files(tmp_path, given):
    (tmp_path / "dump_w_0.txt").write_text("1 0 1")
    (tmp_path / "dump_t_0.txt").write_text("1")
    assert load_network(tmp_path / given).output.weights.tolist() == [[1, -1, 1]]


def test_what_is_no_network_is_refused(tmp_path):
    assert refusal(tmp_path) == f"PATH is a folder without a network that can be read. Give {FORMATS}."
    path = tmp_path / "model"
    assert refusal(path) == f"PATH cannot be read: No such file or directory. Give {FORMATS}."
    for content in (b"", b"a,b\n1,2\n", pickle.dumps([1, 2])):
        path.write_bytes(content)
        assert refusal(path) == f"PATH is in no format that is read. Give {FORMATS}."
    with ZipFile(path, "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps([1, 2]))
    assert refusal(path) == (
        "PATH: it is an archive but not a Keras model, and pickles are never opened. "
        "Write a Brevitas model with export_qonnx()."
    )


@pytest.mark.parametrize("levels", [(1, 1), (0, float("nan")), (0, 1, 2)])
def test_input_levels_are_two_numbers(tmp_path, levels):
    assert refusal(tmp_path, levels) == "input_levels must be two different numbers, such as [0,1]."


def test_without_the_qonnx_extra_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(qonnx_extra, "find_spec", lambda _: None)
    (tmp_path / "model").write_bytes(b"\x08\x07")
    assert refusal(tmp_path / "model") == (
        'PATH: QONNX needs the qonnx package. In the bnn-sweep checkout, run: pip install ".[qonnx]"'
    )
