"""The HTML report: one file that needs nothing else."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from bnn_sweep.ir.cost import Cost
from bnn_sweep.reports.drawing import COLOURS, Drawing, titled_axes
from bnn_sweep.reports.evaluation import Evaluation
from bnn_sweep.reports.listing import TEXT_COLUMNS, listing
from bnn_sweep.reports.metric_text import cell_text, heading
from bnn_sweep.reports.table1 import NOTE
from bnn_sweep.tracking.comparing import data_name, grouped, method_names, ranked
from bnn_sweep.tracking.run import Run

GENERATOR = '<meta name="generator" content="bnn-sweep">'


@dataclass(frozen=True)
class Chosen:
    """The run that the page describes in full, with its threshold moved if that was asked for."""

    run: Run
    facts: Mapping[str, Any]
    cost: Cost
    evaluation: Evaluation | None
    columns_read: Sequence[str]
    column_count: int
    export_command: str


def page_text(runs: Sequence[Run], drawings: Sequence[Drawing], chosen: Chosen) -> str:
    environment = Environment(
        loader=PackageLoader("bnn_sweep.reports"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters.update(picture=_picture, heading=heading, number="{:,}".format, percent="{:.2%}".format)
    groups = [ranked(alike) for alike in grouped(runs, lambda run: (run.app, run.data)).values()]
    evaluation = chosen.evaluation
    return environment.get_template("report.html").render(
        chosen=chosen,
        method=method_names(runs).get(chosen.run.id, chosen.run.backend),
        roc=_roc(evaluation) if evaluation and evaluation.has_roc else None,
        frontiers=[each for each in drawings if each.name.startswith("frontier")],
        grids=[each for each in drawings if each.name.startswith(("figure", "grid"))],
        table1=next(each.rows for each in drawings if each.name == "table1"),
        table1_note=NOTE,
        listings=[(alike, *listing(alike)) for alike in groups],
        text_columns=TEXT_COLUMNS,
        data_name=data_name,
        cell_text=cell_text,
    )


def _picture(drawing: Drawing) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.svg()).decode()


def _roc(evaluation: Evaluation) -> Drawing:
    false, true = evaluation.roc(evaluation.test_matches)
    in_use = evaluation.confusion_rates()

    def draw(figure: Figure) -> None:
        figure.set_size_inches(5, 3.8)
        subtitle = f"Test rows; the positive class is {evaluation.classes[evaluation.positive or 0]}"
        axes = titled_axes(figure, "ROC curve", subtitle, "False-positive rate, %", "True-positive rate, %")
        axes.plot(100 * false, 100 * true, marker=".", color=COLOURS[0], label="Each threshold of the output's sum")
        axes.plot(*(100 * rate for rate in in_use), "o", color=COLOURS[1], markersize=9, label="This circuit")
        axes.legend(loc="lower right")

    return Drawing("roc", "ROC curve", [], draw)
