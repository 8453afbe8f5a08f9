"""A real MLflow server and a real browser, on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from bnn_sweep.support.tools import kill_tree
from tests import needs


@contextmanager
def mlflow_server(command, folder):
    """Run `mlflow ui` or `mlflow server` in a folder, and yield its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    arguments = [sys.executable, "-m", "mlflow", command, "--host=127.0.0.1", f"--port={port}", "--workers=1"]
    with subprocess.Popen(arguments, cwd=folder, env=os.environ | quiet, stdout=subprocess.DEVNULL) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, "MLflow did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            kill_tree(server.pid)


@contextmanager
def browser_page():
    """A page that can reach only files and loopback."""
    from playwright.sync_api import sync_playwright

    program = needs.program("chromium")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[only_loopback]) as browser,
    ):
        yield browser.new_page(viewport={"width": 1500, "height": 950})


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
