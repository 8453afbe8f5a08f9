import json
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.image import imread

from bnn_sweep.tracking.run import Record
from bnn_sweep.tracking.store import Store
from tests.cli import fail, stored_runs, succeed
from tests.servers import browser_page, mlflow_server


def copy_of(run, app, **params):
    """Store a run again under another app, with other parameters."""
    store = Store.open()
    with store.file(run, "network.json") as path:
        files = {"network.json": path.read_bytes()}
    return store.add(Record(app, run.name, run.started_ms, run.params | params, run.tags, run.metrics, files=files))


def test_figures_keep_recipes_and_tools_apart(stocked):
    digits = stored_runs("digits")
    shape = {"model.layers": "2", "model.neurons": "75"}
    hep = copy_of(digits[0], "hep", **shape)
    copy_of(digits[0], "hep", recipe="paper")
    Store.open().amend(hep.id, {"yosys_luts": 111, "vivado_luts": 222, "vivado_static_power_w": 0.1}, {})
    assert "figures of their own" in succeed("figures", "out=pictures")

    names = ["figure4_hep", "figure4_hep_2", "frontier_table", "grid_digits", "grid_table", "table1"]
    assert {path.name for path in Path("pictures").glob("[!.]*")} == {
        f"{n}.{s}" for n in names for s in ("png", "pdf", "csv")
    }
    assert all(imread(f"pictures/{name}.png").std() > 0.02 for name in names)

    point = pd.read_csv("pictures/grid_digits.csv").set_index(["layers", "neurons"]).loc[2, 12]
    seeds = sorted(run.metrics["test_accuracy"] for run in digits if run.shape == (2, 12))
    assert list(point[["lowest", "highest", "test_accuracy"]]) == pytest.approx([*seeds, sum(seeds) / 2])

    table = pd.read_csv("pictures/table1.csv").query("app == 'hep'").set_index("method").fillna(0)
    assert list(table.loc["the paper", ["paper_luts", "yosys_luts", "vivado_luts"]]) == [19_140, 0, 0]
    assert list(table.loc["lightning fast", ["paper_luts", "yosys_luts", "vivado_luts"]]) == [0, 111, 222]


def test_the_report_and_the_mlflow_ui_in_a_browser(stocked):
    run = next(run for run in stored_runs("table") if run.backend == "lightning")
    succeed("report", f"run={run.id}", "+app=table", "false_positive_rate=0.05")
    with browser_page() as page:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(Path("report.html").absolute().as_uri())
        assert (len([url for url in requests if not url.startswith("data:")]), errors) == (1, [])
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        assert {"<img src=x>", "=1+1", "é"} <= set(page.locator("#columns li").all_text_contents())
        assert page.locator("#confusion tbody th").all_text_contents() == ["<b>bad", "good"]

        succeed(*page.locator("#export").text_content().split()[1:])
        exported = json.loads(Path("circuit/report.json").read_text())
        counts = [int(text) for text in page.locator("#confusion td").all_text_contents()]
        assert (counts[0] + counts[3]) / sum(counts) == exported["test_accuracy"]
        assert (
            sum(int(text.replace(",", "")) for text in page.locator("#layers td:nth-child(2)").all_text_contents())
            == exported["luts"]
        )

        heading = page.locator(".runs th", has_text="LUTs")
        cells = page.locator(f".runs td:nth-child({heading.evaluate('cell => cell.cellIndex') + 1})")
        for descending in (False, True):
            heading.click()
            sizes = [int(text.replace(",", "")) for text in cells.all_text_contents()]
            assert sizes == sorted(set(sizes), reverse=descending)

        link = page.locator(".runs tr.marked a").get_attribute("href")
        with mlflow_server("ui", stocked) as address:
            page.goto(link.replace("http://127.0.0.1:5000", address))
            page.get_by_text("test_accuracy").first.wait_for(timeout=90_000)
            assert page.get_by_text(run.name).first.is_visible()


def test_a_report_spares_other_files(stocked):
    Path("report.html").write_text("<p>mine")
    assert fail("report") == "report.html exists, and is not an earlier report. Give out= another name."


def test_figures_spare_other_files(stocked):
    Path("table1.csv").write_text("mine")
    assert fail("figures", "+app=digits", "out=.").startswith("table1.csv was not written by bnn-sweep, so it is left")
    assert (Path("table1.csv").read_text(), list(Path().glob("*.png"))) == ("mine", [])
