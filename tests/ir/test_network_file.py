import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir.network_file import network_to_text, read_network_file
from bnn_sweep.support.errors import UserError
from tests.networks import dense_network, mixed_network, random_bits, save_network


@given(st.integers(0, 10_000))
def test_a_reloaded_network_is_the_same(tmp_path_factory, seed):
    network, path = mixed_network(seed), tmp_path_factory.getbasetemp() / "network.json"
    save_network(network, path)
    again, x = read_network_file(path), random_bits(seed, 100, network.encoder.width)
    assert network_to_text(again) == network_to_text(network)
    assert (again.classify_bits(x) == network.classify_bits(x)).all()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.pop("output"), "it has no 'output'"),
        (lambda file: file.update(format_version=2), "its format version, 2, needs a newer bnn-sweep"),
        (lambda file: file.update(classes=[0, 1, 2]), "the output layer does not fit the classes"),
        (lambda file: file["layers"][0]["thresholds"].pop(), "a layer needs one threshold for each neuron"),
        (lambda file: file["output"].update(weights=["+-+?+-+-"]), "a weight is not −1, 0 or +1"),
        (lambda file: file["output"].update(weights=["+-"]), "a layer's weights do not fit its inputs"),
        (lambda file: file["output"].update(thresholds=[3.5]), "'float' object cannot be interpreted as an integer"),
        (lambda file: file["layers"][0].update(inputs=list(range(1, 21))), "a layer reads a later signal"),
    ],
)
def test_damage_is_named(tmp_path, damage, cause):
    document = json.loads(network_to_text(dense_network(0)))
    damage(document)
    (path := tmp_path / "network.json").write_text(json.dumps(document))
    with pytest.raises(UserError) as error:
        read_network_file(path)
    assert str(error.value) == f"{path} cannot be read as a network: {cause}."


@given(st.data())
def test_any_wrong_value_is_refused_or_still_a_network(tmp_path_factory, data):
    document = owner = json.loads(network_to_text(mixed_network(3)))
    while True:
        key = data.draw(st.sampled_from(list(owner) if isinstance(owner, dict) else range(len(owner))))
        if not isinstance(owner[key], dict | list) or not owner[key] or data.draw(st.integers(0, 4)) == 4:
            break
        owner = owner[key]
    owner[key] = data.draw(st.sampled_from([None, -1, 10**30, 0.5, "x", [], {}, [[1]]]))
    (path := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(document))
    try:
        network = read_network_file(path)
    except UserError as error:
        assert str(error).startswith(f"{path} cannot be read as a network: ")
    else:
        assert network.classify_bits(random_bits(0, 5, network.encoder.width)).max() < len(network.classes)
