from dataclasses import replace

import pytest

from bnn_sweep.support.errors import UserError
from bnn_sweep.tracking.run import Run
from bnn_sweep.workflows.selection import Among, best_run, find_run


def trial(name, score, test=0.5, data="new", app="hep", status="FINISHED", neurons=50, **params):
    params = {"backend": "lightning", "recipe": "fast", "model.layers": "1", "model.neurons": str(neurons), **params}
    metrics = {"selection_score": score, "val_accuracy": score, "test_accuracy": test}
    return Run(
        name.ljust(32, "0"), name, app, status, 0, "", params, metrics, {"kind": "trial", "data_fingerprint": data}
    )


def test_test_rows_play_no_part_and_a_tie_goes_to_the_smaller():
    runs = [trial("a", 0.7, test=1.0), trial("b", 0.8, test=0.9, neurons=100), trial("c", 0.8, test=0.1)]
    assert best_run(runs).run.name == best_run(runs[::-1]).run.name == "c"


def test_other_data_is_left_out_and_other_methods_are_named():
    runs = [trial("a", 0.7), trial("b", 0.8, backend="larq"), trial("c", 1.0, data="leaky")]
    best = best_run(runs)
    assert best.run.name == "b"
    assert "mix backends or recipes (larq fast; lightning fast)" in best.reason
    assert "Left out 1 run on other data" in best.reason


def test_recipes_of_one_name_are_told_apart_by_their_settings():
    runs = [trial("a", 0.7, **{"recipe.epochs": "1"}), trial("b", 0.8, **{"recipe.epochs": "20"})]
    assert "(lightning fast epochs=1; lightning fast epochs=20)" in best_run(runs).reason


def test_unfinished_and_imported_runs_are_never_best():
    imported = replace(trial("c", 1.0), tags={"kind": "import"})
    assert best_run(Among().whole([trial("a", 0.9, status="RUNNING"), imported, trial("b", 0.6)])).run.name == "b"


def test_several_apps_need_a_choice():
    with pytest.raises(UserError) as error:
        best_run([trial("a", 0.7), trial("b", 0.8, app="ids")])
    assert str(error.value) == "Several apps have runs: hep, ids. Say which, as with +app=hep."


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("abcd", '2 runs start with "abcd". Give more of the ID.'),
        ("x' or '1'='1", """There is no run "x' or '1'='1". `bnn-sweep runs` lists them, and run=best picks one."""),
    ],
)
def test_an_id_names_one_run(name, message):
    with pytest.raises(UserError) as error:
        find_run([trial("abcd1", 0.7), trial("abcd2", 0.7)], name)
    assert str(error.value) == message
