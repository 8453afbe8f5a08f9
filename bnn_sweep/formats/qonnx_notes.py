"""The note by which a QONNX file that we wrote gets its ports, comparators and labels back."""

import json
from dataclasses import asdict, replace

import onnx

from bnn_sweep.formats.chain import Chain, Levels, Product
from bnn_sweep.formats.conversion import Converted, convert
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.layers import Comparator, ComparatorLayer
from bnn_sweep.ir.network import Label
from bnn_sweep.support.errors import require

NOTE = "bnn-sweep ports"


def add_note(model: onnx.ModelProto, features: Features, classes: tuple[Label, ...]) -> None:
    comparators = [asdict(test) for test in features.comparators.comparators]
    note = {"encoder": features.encoder.to_json(), "bits": features.port_bits, "comparators": comparators}
    onnx.helper.set_model_props(model, {NOTE: json.dumps({**note, "classes": classes})})


def convert_with_note(model: onnx.ModelProto, chain: Chain, levels: Levels | None) -> Converted:
    """Noted comparators take the place of the two layers that compute them. The caller's check covers both."""
    notes = [json.loads(entry.value) for entry in model.metadata_props if entry.key == NOTE]
    if not notes:
        return convert(chain, levels)
    note = notes[0]
    comparators = ComparatorLayer(tuple(Comparator(**entry) for entry in note["comparators"]))
    features = Features(Encoder.from_json(note["encoder"]), tuple(note["bits"]), comparators)
    require(features.encoder.width == chain.input_width, "its noted ports do not fit its input. Export it again.")
    if len(comparators):
        third_product = [index for index, step in enumerate(chain.steps) if isinstance(step, Product)][2]
        chain = replace(chain, input_width=len(features), steps=chain.steps[third_product:])
    converted = convert(chain, levels, features)
    return replace(converted, network=replace(converted.network, classes=tuple(note["classes"])))
