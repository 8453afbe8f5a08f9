"""The text dumps of Murovič and Trost: `dump_w_i.txt` and `dump_t_i.txt` for each layer i.

A line of weights is one neuron, with 0 for −1 and 1 for +1. The neuron fires when more of its inputs than its
threshold equal their weights.
"""

import re
from pathlib import Path

import numpy as np

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import UserError, require

DUMP_NAME = re.compile(r"dump_[wt]_([0-9]+)\.txt")
LARGEST_THRESHOLD = 2**31 - 1
ADVICE = "Copy the dumps again from their source."


def count_dumped_layers(folder: Path) -> int:
    """One more than the highest layer number in the folder, or 0 if it holds no dump."""
    names = (DUMP_NAME.fullmatch(path.name) for path in folder.glob("dump_*"))
    return max((int(name[1]) + 1 for name in names if name), default=0)


def read_dumps(folder: Path) -> Network:
    """Input i, the i-th weight of a line in `dump_w_0.txt`, lies on `x[i]`."""
    layers: list[ThresholdLayer] = []
    start = 0
    for index in range(max(1, count_dumped_layers(folder))):
        weight_file, threshold_file = folder / f"dump_w_{index}.txt", folder / f"dump_t_{index}.txt"
        weights, thresholds = _weights(weight_file), _thresholds(threshold_file)
        neurons, inputs = weights.shape
        if layers and inputs != len(layers[-1]):
            raise UserError(
                f"{weight_file}: its lines have {inputs} weights, but the layer before it has "
                f"{len(layers[-1])} neurons. {ADVICE}"
            )
        require(
            len(thresholds) == neurons,
            f"{threshold_file}: it has {len(thresholds)} thresholds, but {weight_file.name} has "
            f"{neurons} neurons. {ADVICE}",
        )
        layers.append(ThresholdLayer(np.arange(start, start + inputs), weights, thresholds))
        start += inputs
    require(
        len(layers[-1]) == 1,
        f"{weight_file}: the last layer has {len(layers[-1])} neurons, where one should give the answer, "
        f"so dump_w_{len(layers)}.txt may be missing. {ADVICE}",
    )
    return Network(Encoder.of_bits(len(layers[0].inputs)), tuple(layers[:-1]), layers[-1])


def _weights(path: Path) -> Integers:
    lines = _numbers(path, range(2), "a weight, 0 or 1")
    first, width = min(lines), len(lines[min(lines)])
    for number, row in lines.items():
        require(
            len(row) == width,
            f"{path}, line {number}: it has {len(row)} weights, but line {first} has {width}. {ADVICE}",
        )
    return 2 * np.array(list(lines.values()), np.int8) - 1


def _thresholds(path: Path) -> Integers:
    lines = _numbers(path, range(-LARGEST_THRESHOLD, LARGEST_THRESHOLD + 1), "a whole-number threshold")
    return np.concatenate(list(lines.values()))


def _numbers(path: Path, allowed: range, meaning: str) -> dict[int, list[int]]:
    """The numbers on each line that has any, by line number."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. {ADVICE}") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    lines = {number: line.split() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    require(lines, f"{path} is empty. {ADVICE}")
    values: dict[str, int] = {}
    for number, words in lines.items():
        for word in dict.fromkeys(words):
            value = _whole_number(word)
            if value is None or value not in allowed:
                raise UserError(f"{path}, line {number}: {word[:30]!r} is not {meaning}. {ADVICE}")
            values[word] = value
    return {number: [values[word] for word in words] for number, words in lines.items()}


def _whole_number(word: str) -> int | None:
    """Also as NumPy and MATLAB write one by default: 1.000000e+00."""
    try:
        return int(float(word)) if float(word).is_integer() else None
    except ValueError:
        return None
