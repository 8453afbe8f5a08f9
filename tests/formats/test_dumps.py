import numpy as np
import pytest

from bnn_sweep.formats.dumps import read_dumps
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.support.errors import UserError
from tests import needs

DUMPS = {"dump_w_0.txt": "1 0 1\n0 0 1\n", "dump_t_0.txt": "1 2\n", "dump_w_1.txt": "1 0\n", "dump_t_1.txt": "1\n"}


def folder_with(folder, files):
    for name, text in files.items():
        if text is not None:
            (folder / name).write_bytes(text.encode())
    return folder


def test_a_neuron_fires_above_its_threshold(tmp_path):
    x = np.array([[1, 0, 1], [0, 0, 1], [1, 0, 0], [0, 0, 0], [1, 1, 1]], np.uint8)
    assert read_dumps(folder_with(tmp_path, DUMPS)).classify_bits(x).tolist() == [1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    "respell",
    [
        lambda _, text: text.replace("\n", "\r\n"),
        lambda _, text: text.replace("\n", "\r"),
        lambda _, text: text.replace(" ", "\t"),
        lambda _, text: "\ufeff" + text + "\n \n\n",
        lambda _, text: text.rstrip(),
        lambda _, text: text.replace("1", "1.000000e+00"),
        lambda name, text: text.replace(" ", "\n") if "_t_" in name else text,
    ],
)
def test_other_spellings_give_the_same_network(tmp_path, respell):
    expected = network_to_text(read_dumps(folder_with(tmp_path, DUMPS)))
    respelt = {name: respell(name, text) for name, text in DUMPS.items()}
    assert network_to_text(read_dumps(folder_with(tmp_path, respelt))) == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dump_w_0.txt": "1 0 1\n0 0"}, "dump_w_0.txt, line 2: it has 2 weights, but line 1 has 3"),
        ({"dump_w_0.txt": "1 0 1\n0 2 1"}, "dump_w_0.txt, line 2: '2' is not a weight, 0 or 1"),
        ({"dump_t_0.txt": "1 2.5"}, "dump_t_0.txt, line 1: '2.5' is not a whole-number threshold"),
        ({"dump_t_0.txt": "1 nan"}, "dump_t_0.txt, line 1: 'nan' is not a whole-number threshold"),
        ({"dump_t_0.txt": "1"}, "dump_t_0.txt: it has 1 thresholds, but dump_w_0.txt has 2 neurons"),
        ({"dump_t_1.txt": "\n"}, "dump_t_1.txt is empty"),
        ({"dump_t_1.txt": None}, "dump_t_1.txt cannot be read: No such file or directory"),
        ({"dump_t_3.txt": "1"}, "dump_w_2.txt cannot be read: No such file or directory"),
        ({"dump_w_1.txt": "1 0 1"}, "dump_w_1.txt: its lines have 3 weights, but the layer before it has 2 neurons"),
        (
            {"dump_w_1.txt": None, "dump_t_1.txt": None},
            "dump_w_0.txt: the last layer has 2 neurons, where one should give the answer, "
            "so dump_w_1.txt may be missing",
        ),
    ],
)
def test_damage_is_named(tmp_path, changes, message):
    with pytest.raises(UserError) as caught:
        read_dumps(folder_with(tmp_path, DUMPS | changes))
    assert str(caught.value) == f"{tmp_path / message}. Copy the dumps again from their source."


@pytest.mark.parametrize(("app", "widths"), [("ids", [593, 100]), ("hep", [301, 75, 75]), ("imaging", [400, 150])])
def test_the_published_networks_have_the_papers_shapes(app, widths):
    network = read_dumps(needs.shared(f"data/published_networks/{app}"))
    assert [network.encoder.width, *map(len, network.layers)] == widths
