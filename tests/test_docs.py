"""The docs' commands run, and their links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from bnn_sweep.commands.manual import COMMANDS
from bnn_sweep.commands.request import Request
from tests import needs

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
INTERPRETERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


def pages(having=lambda page: True):
    return pytest.mark.parametrize("page", list(filter(having, PAGES)), ids=lambda page: page.name)


@pages(lambda page: blocks(page, *INTERPRETERS))
def test_the_commands_run(page, workspace):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in blocks(page, *INTERPRETERS):
        for program in {"iverilog", "verilator"} & set(code.split()):
            needs.program(program)
        result = subprocess.run([*INTERPRETERS[language], code], env=environment, capture_output=True, text=True)
        assert result.returncode == 0, f"{code}\n{result.stdout}{result.stderr}"


@pages(lambda page: any("bnn-sweep " in code for _, code in blocks(page, "console")))
def test_the_commands_that_cannot_run_here_are_well_formed(page):
    for _, code in blocks(page, "console"):
        for line in re.findall(r"^(?:\$ )?bnn-sweep (.*)", code.replace("\\\n", " "), re.MULTILINE):
            words = shlex.split(line, comments=True)
            assert Request.parse(words.pop(0) if words[0] in COMMANDS else "sweep", words).configs


@pages()
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
