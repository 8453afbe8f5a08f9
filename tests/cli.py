"""Running commands as a user does."""

import contextlib
import io
import subprocess
import sys

from bnn_sweep.commands.main import main
from bnn_sweep.tracking.store import Store

QUICK = ("recipe.epochs=3", "recipe.min_steps=150")


def _run(words):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(word) for word in words])
    return status, out.getvalue(), err.getvalue()


def succeed(*words):
    """Return what the command printed."""
    status, out, err = _run(words)
    assert (status, err) == (0, "")
    return out


def fail(*words):
    """Return the command's one error."""
    status, _, err = _run(words)
    assert status == 1
    assert err.startswith("error: ")
    return err.removeprefix("error: ").rstrip("\n")


def start(*words, **options):
    """Start the command in a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "bnn_sweep", *words], **pipes | options)


def stored_runs(app=None):
    return Store.open().runs(app)
