import ctypes
import subprocess

import numpy as np
import pandas as pd
import pytest

from bnn_sweep.data.frames import encode_frame
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.image import ImageTransform
from bnn_sweep.ir.layers import ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.verilog.templates import header_text
from tests import needs

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
EXPORTS = """
#include "bnn.h"
int pack(const bnn_row *row, uint8_t *x) { return bnn_pack(row, x); }
const char *label(unsigned y) { return bnn_label(y); }
"""


class Header:
    """The header, compiled and loaded."""

    def __init__(self, folder, encoder, classes=(0, 1)):
        weights = np.random.default_rng(0).choice([-1, 1], (1, encoder.width))
        output = ThresholdLayer(np.arange(encoder.width), weights, np.array([encoder.width // 2]))
        self.network = Network(encoder, (), output, classes)
        (folder / "bnn.h").write_text(header_text(self.network), "ascii")
        (folder / "use.c").write_text(EXPORTS)
        build = [needs.program("gcc"), "-std=c99", "-O2", "-ffp-contract=fast", *STRICT, "-shared", "-fPIC"]
        subprocess.run([*build, "-o", "use.so", "use.c"], cwd=folder, check=True)
        self.library = ctypes.CDLL(str(folder / "use.so"))
        self.library.label.restype = ctypes.c_char_p
        self.doubts = 0

    def pack(self, rows, *types):
        row_type = type("Row", (ctypes.Structure,), {"_fields_": [(f"m{i}", kind) for i, kind in enumerate(types)]})
        width = self.network.encoder.width
        packed = np.full((len(rows), -(-width // 8)), 255, np.uint8)
        for row, x in zip(rows, packed, strict=True):
            members = (cell.encode() if isinstance(cell, str) else cell for cell in row)
            self.doubts += self.library.pack(ctypes.byref(row_type(*members)), ctypes.c_void_p(x.ctypes.data))
        bits = np.unpackbits(packed, axis=1, bitorder="little")
        assert not bits[:, width:].any()
        return bits[:, :width]


def test_numbers_are_scaled_rounded_and_saturated_as_the_encoder_does(tmp_path):
    ports = (
        Port("flag", 1, kind="boolean"),
        Port("count", 5, missing=31, missing_is_reserved=True),
        Port("delta", 6, True, missing=-32, missing_is_reserved=True),
        Port("quarter", 9, True, "real", 4.0, missing=3),
        Port("tenth", 12, True, "real", 10.0),
        Port("tiny", 63, True, "real", 1e17),
        Port("huge", 63, False, "real", 1e-3),
    )
    rng = np.random.default_rng(0)
    edges = [np.nan, np.inf, -np.inf, 1e308, -1e308, 5e-324, -0.0, 2.0**62 / 1e17, 2.0**63 * 1e3, 0.49999999999999994]
    values = [*edges, *np.arange(-70, 70, 0.125), *np.arange(-20, 20, 0.05), *rng.lognormal(0, 25, 300)]
    encoder = Encoder(ports)
    x = Header(tmp_path, encoder).pack([[value] * 7 for value in values], *[ctypes.c_double] * 7)
    assert (x == encoder.to_bits(encoder.encode({port.name: np.array(values) for port in ports}))).all()


def test_whole_numbers_too_wide_for_a_double_keep_every_bit(tmp_path):
    encoder = Encoder((Port("id", 62, True, missing=-(2**61), missing_is_reserved=True),))
    values = np.ma.array([2**53 + 1, -(2**60) - 1, 2**63 - 1, -(2**63), 7], mask=[0, 0, 0, 0, 1])
    rows = list(zip(values.data.tolist(), values.mask.tolist(), strict=True))
    x = Header(tmp_path, encoder).pack(rows, ctypes.c_int64, ctypes.c_int)
    assert (x == encoder.to_bits(encoder.encode({"id": values}))).all()


def test_raw_rows_give_the_answers_of_predict(tmp_path):
    categories = ("*/", "??/", "TCP", 'a "b"\\', "new york", "tcp", "é", "U.S.", "%s{{ x }}")
    names = ["a b", "a_b", "*/", "é", "int", "errno", "=1+1\n"]
    ports = [Port(name, 8, True, "real", 8.0, missing=-128, missing_is_reserved=True) for name in names]
    encoder = Encoder((*ports, Port("module", 4, False, "category", 1, categories, 15, True, 14)), None, ("-999", "?"))
    texts = [*categories, " tcp\t", "Tcp", "New   York.", "u.s", "udp", "tc", "tcpx", ".", "", "  ", None, "?", "-999"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(0, 9, (len(texts), len(names))), columns=names)
    frame.iloc[:3, 0] = [np.nan, -999, -998]
    frame["module"] = pd.Series(texts, dtype=object)
    header = Header(tmp_path, encoder, ('say "*/"', "é\n"))
    x = header.pack(frame.to_numpy().tolist(), *[ctypes.c_double] * len(names), ctypes.c_char_p)
    codes = encode_frame(encoder, frame)
    assert (x == encoder.to_bits(codes)).all()
    assert (header.network.classify_bits(x) == header.network.classify(codes)).all()
    assert header.doubts == 0
    assert [header.library.label(y) for y in range(3)] == [b'say "*/"', "é\n".encode(), None]


def test_whole_number_categories_and_sentinels_are_read_as_predict_reads_them(tmp_path):
    categories = ("-3", "0", "007", "01", "1", "80", "x")
    ports = Port("v", 8, True, "real", 2.0, missing=9), Port("k", 4, False, "category", 1, categories, 15, True, 14)
    encoder = Encoder(ports, missing_words=("-9.9", "-1,5"))
    texts = [*categories, "7", " 080 ", "80.0", "80,0", "80.00", "-03.0", "3", "-", "-7", "00", "0.0", ".0", "001", "8"]
    values = np.resize([-9.9, float(np.float32(-9.9)), -1.5, -9.8], len(texts))
    codes = encode_frame(encoder, pd.DataFrame({"v": values, "k": texts}))
    assert codes[:4, 0].tolist() == [9, 9, 9, -20]
    x = Header(tmp_path, encoder).pack(list(zip(values, texts, strict=True)), ctypes.c_double, ctypes.c_char_p)
    assert (x == encoder.to_bits(codes)).all()


def test_a_spelling_that_only_unicode_rules_would_match_is_reported(tmp_path):
    header = Header(tmp_path, Encoder((Port("city", 2, False, "category", 1, ("é",), 2, False, 3),)))
    assert header.pack([["É"]], ctypes.c_char_p).tolist() == [[1, 1]]
    assert header.doubts == 1


@pytest.mark.parametrize(
    "image",
    [ImageTransform(28, 20, "above_mean", True), ImageTransform(8, 8, "above_half"), ImageTransform(9, 5, "grey")],
)
def test_images_are_resized_as_the_encoder_does(tmp_path, image):
    rng, encoder = np.random.default_rng(0), Encoder.of_image(image)
    flat, noisy = np.repeat([[0], [127], [128], [255]], image.pixels, 1), rng.integers(256, size=(20, image.pixels))
    pixels = np.vstack([flat, noisy, 255 * (noisy > 127)])
    x = Header(tmp_path, encoder).pack([[tuple(row)] for row in pixels.tolist()], ctypes.c_uint8 * image.pixels)
    assert (x == encoder.to_bits(image.apply(pixels))).all()


def test_two_headers_share_a_cpp_file(tmp_path):
    network = Header(tmp_path, Encoder((Port("a", 3), Port("b", 2, False, "category", 1, ("u", "v"))))).network
    (tmp_path / "other.h").write_text(header_text(network, "other"))
    (tmp_path / "both.cpp").write_text(
        '#include "bnn.h"\n#include "other.h"\n#include "bnn.h"\n'
        'int main() { other_row row = {5, "v"}; uint8_t x[OTHER_X_BYTES]; other_pack(&row, x); return x[0]; }\n'
    )
    subprocess.run([needs.program("g++"), *STRICT, "both.cpp", "-o", "both"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "both"]).returncode == 0b01_101
