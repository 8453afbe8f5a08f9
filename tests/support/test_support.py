import os
import subprocess
import sys

import psutil
import pytest

from bnn_sweep.support.csv_text import as_cell
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.files import require_ours, staged_file
from bnn_sweep.support.tools import Tool, run_tool


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3"])
def test_a_formula_stays_text(text):
    assert as_cell(text) == "'" + text


@pytest.mark.parametrize("value", ["normal", "-", "+", "-1", "+1.5", "-2e-3", "a=b", -1, True])
def test_other_cells_are_unchanged(value):
    assert as_cell(value) == value


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), staged_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_missing_tool_says_how_to_get_it():
    with pytest.raises(UserError) as error:
        Tool("no-such-tool", "Install it").require()
    assert str(error.value) == "no-such-tool was not found. Install it, or set NO_SUCH_TOOL to its path."


def test_a_time_limit_ends_the_tool_and_its_children(tmp_path):
    script = "import subprocess as s; c = s.Popen(['sleep', '60']); open('pid', 'w').write(str(c.pid)); c.wait()"
    with pytest.raises(subprocess.TimeoutExpired):
        run_tool([sys.executable, "-c", script], tmp_path, 2)
    children = [each for each in psutil.process_iter() if each.pid == int((tmp_path / "pid").read_text())]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(children, 2)[1])


def test_a_pipe_is_neither_read_nor_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(UserError) as error:
        require_ours(pipe, bool, "ours")
    assert str(error.value) == f"{pipe} is a folder, a pipe or a device. Give out= another name."
