import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bnn_sweep.commands.composing import choices
from bnn_sweep.commands.config import key_types
from bnn_sweep.commands.manual import COMMANDS
from bnn_sweep.commands.request import Request
from bnn_sweep.support.errors import as_list
from bnn_sweep.tracking.store import Store
from tests.cli import fail, start, succeed


def configs(*words, command="sweep"):
    return Request.parse(command, words).configs


def test_the_grid_has_the_papers_24_shapes():
    shapes = [(each.model.layers, each.model.neurons) for each in configs("+app=hep", "sweep=grid")]
    assert shapes == [(layers, neurons) for layers in (1, 2, 3) for neurons in range(25, 201, 25)]


def test_typed_keys_replace_or_cross_a_sweeps_axes():
    found = configs("+app=hep", "sweep=grid", "model.layers=2", "seed=0,1", "backend=lightning,larq", "recipe=paper")
    assert len(found) == 8 * 2 * 2
    assert {(each.model.layers, each.recipe.name, each.recipe.batch_size) for each in found} == {(2, "paper", 100)}


def test_paths_names_and_ids_are_literal():
    [config] = configs("+app=table", "data.path=données, ${x}.csv", "data.label=sepal length (cm)", "data.positive=01")
    assert (config.data.path, config.data.label) == (Path("données, ${x}.csv"), "sepal length (cm)")
    assert config.data.positive == "01"
    assert configs("+app=table", 'data.drop=[a b, "x,y",=1+1]')[0].data.drop == ("a b", "x,y", "=1+1")
    assert configs("run=12345e67", command="export")[0].run == ("12345e67",)
    assert configs("run=[00012345,12345e67]", command="synth")[0].run == ("00012345", "12345e67")


@pytest.mark.parametrize(
    ("name", "trials"),
    [("figure3", 24), ("figure4", 24), ("figure5", 24), ("table1", 9), ("paper", 72), ("frontiers", 3)],
)
def test_each_overlay_expands(name, trials):
    assert name in choices("experiment")
    assert len(configs(f"+experiment={name}")) == trials


def test_an_app_narrows_an_overlay_to_its_case():
    found = configs("+experiment=table1", "+app=hep")
    assert [(each.app, each.model.layers, each.model.neurons) for each in found] == [("hep", 2, 75)] * 3


def test_a_users_app_is_one_file_whose_paths_are_relative_to_it(workspace):
    Path("apps").mkdir()
    Path("apps/flows.yaml").write_text("data: {path: flows.csv, label: 7, drop: [id]}\nbudget: {luts: 50}\n")
    [config] = configs("+app=apps/flows.yaml", "budget.luts=60")
    assert (config.app, config.data.path, config.data.label) == ("flows", Path("apps/flows.csv"), "7")
    assert (config.method.backend, config.budget.luts) == ("lut", 60)


def test_every_key_belongs_to_a_command_and_every_example_parses():
    assert [key for key in key_types() if not any(command.takes(key) for command in COMMANDS.values())] == []
    for name, command in COMMANDS.items():
        assert command.summary in succeed(name, "--help")
        for example in command.examples:
            assert configs(*example.removeprefix(name).split(), command=name)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("+app=hepp", 'Unknown app "hepp". Did you mean "hep"? For your own, name a YAML file.'),
        ("exprot run=best", 'Unknown command "exprot". Did you mean "export"?'),
        ("+app=digits rerunn=true", 'Unknown key "rerunn". Did you mean "rerun" or "run"?'),
        ("+app=digits model.neurons=0", "model.neurons must be from 1 to 4096, not 0."),
        ("+app=digits seed=-1", "seed must be from 0 to 2147483647, not -1."),
        ("+app=digits seed=1,(", 'seed cannot be "1,(". Give a value, or several as in 1,2,3 or range(1,4).'),
        ("+app=digits seed=range(1000000)", "This sweep has more than 100,000 trials. Split it, or give fewer values."),
        ("+app=digits sweep=frontier,grid", "sweep takes one value for sweep."),
        ("+app=digits launcher.workers=1,2", "sweep takes one value for launcher.workers."),
        ("+app=table data.path=~$old.xlsx", "~$old.xlsx does not exist. Check the path."),
        ("+app=digits seed=", "seed= has no value."),
        ("+app=digits lut.effort=2", "backend=lightning does not read lut.effort. Add backend=lut."),
        ("+app=digits format=qonnx", 'sweep does not take "format"; it belongs to export.'),
        ("seed=1", "Say what to train on with +app=NAME. Choose from digits, hep, ids, imaging, mnist, table."),
        ("export", "Say which network with run=best, run=ID or network=PATH."),
        ("export run=best target=altera", "target cannot be 'altera': it should be 'xilinx7' or 'generic'."),
        ("export --out x", 'Unknown option "--out". Options are written key=value; see bnn-sweep --help.'),
    ],
)
def test_bad_input_gets_one_error_and_writes_nothing(workspace, words, message):
    assert fail(*words.split()) == message
    assert list(workspace.iterdir()) == []


@pytest.mark.parametrize("text", ["data: [", "- 1", "data: {lable: y}", "data: 3", "seed: ${nowhere}", "app: ../up"])
def test_a_broken_app_file_gets_one_error(workspace, text):
    Path("mine.yaml").write_text(text)
    assert "\n" not in fail("+app=mine.yaml")


def test_reading_commands_make_no_store(workspace):
    assert fail("runs") == f"There are no runs in {workspace}. Train some first, as with: bnn-sweep +app=digits"
    assert list(workspace.iterdir()) == []


def test_doctor_says_how_to_get_what_is_missing(monkeypatch):
    monkeypatch.setenv("VIVADO", "/nowhere")
    states = {line.split()[0]: line for line in succeed("doctor").splitlines() if line}
    assert states["Yosys"].endswith("found")
    assert "missing: install it from AMD" in states["Vivado"]


def test_names_in_an_app_file_are_literal(workspace):
    Path("mine.yaml").write_text("data: {label: 010, positive: yes, missing: [null, 1e3], drop: [no], group: null}")
    data = configs("+app=mine.yaml")[0].data
    assert (data.label, data.positive, data.group) == ("010", "yes", None)
    assert (data.missing, data.drop) == (("null", "1e3"), ("no",))


def test_new_rows_replace_an_apps_own_files(workspace):
    Path("mine.yaml").write_text("data: {train: a.csv, test: b.csv, label: y}")
    data = configs("+app=mine.yaml", "data.path=new.csv", command="predict")[0].data
    assert (data.path, data.train, data.test) == (Path("new.csv"), None, None)


@pytest.mark.parametrize("name", ["n/a", "a b", "Rain, mm", '3" pipe', "it's", "$5 (net)", "[0-14]", "two\nlines"])
def test_a_hint_can_be_pasted(name):
    assert configs(*shlex.split(as_list("data.drop", name)))[0].data.drop == (name.replace("\n", " "),)


def test_a_server_that_is_not_there_gets_one_error_without_its_password(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "http://me:secret@127.0.0.1:9")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    assert fail("runs") == (
        "The store of runs at http://127.0.0.1:9 failed: no server answers there. "
        "Check MLFLOW_TRACKING_URI, or unset it to keep runs in ./mlruns."
    )


def test_a_failing_database_gets_one_line_in_its_own_words(workspace):
    (store := Store.open(create=True)).prepare("digits")
    with closing(sqlite3.connect(store.database)) as connection:
        connection.execute("DROP TABLE runs")
    _, error = start("runs").communicate()
    assert re.fullmatch(r"error: The store of runs at .*mlflow\.db failed: no such \w+: runs\S*\n", error)
