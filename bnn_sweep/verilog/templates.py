"""The files around the circuit that are filled in from the templates in `hdl/`."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.image import WHITE
from bnn_sweep.ir.names import by_whole_number, fold, numbers_among
from bnn_sweep.ir.network import Network
from bnn_sweep.support.resources import resource_folder

DOUBLE_BITS = 53
MAX_MEMBER_LENGTH = 48


@dataclass(frozen=True)
class Field:
    """A port, and its member in the C header's row."""

    port: Port
    lsb: int
    member: str

    @property
    def is_long(self) -> bool:
        """Whether its whole numbers are too wide for a double."""
        return self.port.kind == "integer" and self.port.width > DOUBLE_BITS

    @cached_property
    def whole_numbers(self) -> dict[str, str]:
        """The key of each category that is found by its number."""
        return {word: key for key, word in by_whole_number(self.port.categories).items()}


def render(template: str, x_bits: int, y_bits: int, **values: Any) -> str:
    sizes = {"x_bits": x_bits, "y_bits": y_bits, "x_bytes": -(-x_bits // 8), "y_bytes": -(-y_bits // 8)}
    return _environment().get_template(f"{template}.j2").render(**sizes, **values)


def axis_text(network: Network, name: str, latency: int) -> str:
    return render("axis.v", network.encoder.width, network.output_width, name=name, latency=latency)


def header_text(network: Network, name: str = "bnn") -> str:
    """C that turns a raw row into `x` as the network's encoder does."""
    image, resizing = network.encoder.image, {}
    if image:
        weights = image.weights.astype(np.int64)
        resizing = {"weights": weights.tolist(), "one": int(weights[0].sum()) ** 2, "white": WHITE}
    words = () if image else network.encoder.missing_words
    numbers = [repr(number).replace("inf", "HUGE_VAL").replace("nan", "NAN") for number in numbers_among(words)]
    return _render_for("header.h", network, name=name, missing_words=words, missing_numbers=numbers, **resizing)


def readme_text(network: Network, report: Mapping[str, Any]) -> str:
    return _render_for(
        "readme.md",
        network,
        report=report,
        name=report["name"],
        latency=report["latency_cycles"],
        generic=report["target"] == "generic",
        axis=report["interface"] == "axis",
        columns_read=set(report["columns_read"]),
        missing_words=network.encoder.missing_words,
        is_plain_bits=network.encoder == Encoder.of_bits(network.encoder.width),
    )


def _render_for(template: str, network: Network, **values: Any) -> str:
    encoder = network.encoder
    known = {"fields": _fields(encoder), "image": encoder.image, "classes": network.classes}
    return render(template, encoder.width, network.output_width, **known, **values)


def _fields(encoder: Encoder) -> list[Field]:
    """The prefix keeps members clear of C's keywords and macros. Names that would clash get their port's number."""
    fields: dict[str, Field] = {}
    for index, (port, lsb) in enumerate(zip(encoder.ports, encoder.lsbs, strict=True)):
        letters = unicodedata.normalize("NFKD", port.name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", letters))[:MAX_MEMBER_LENGTH]
        member = f"in_{stem}" if stem and f"in_{stem}" not in fields else f"in{index}_{stem}".rstrip("_")
        fields[member] = Field(port, lsb, member)
    return list(fields.values())


def _c_string(text: object) -> str:
    escaped = re.sub(rb"[^\w .,:+=<>()-]", lambda byte: b"\\%03o" % byte[0][0], str(text).encode())
    return f'"{escaped.decode()}"'


def _markdown(text: object) -> str:
    """A code span for a table's cell, in which nothing is markup, HTML or a link."""
    visible = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))
    fence = "`" * (1 + max(map(len, re.findall("`+", visible)), default=0))
    padding = " " if "`" in visible or not visible else ""
    return fence + padding + visible.replace("|", r"\|") + padding + fence


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resource_folder("hdl")),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(c_string=_c_string, markdown=_markdown, fold=fold)
    return environment
