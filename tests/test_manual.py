"""What can be checked of the manual without running it."""

import re
import shlex
from itertools import pairwise

import pytest
from typer.main import get_command

from masktween.cli import app
from masktween.recipes import resolve
from masktween.settings import parse_assignments
from tests.manual import PAGES, commands

LINES = [line for page in PAGES for _, line in commands(page) if line.startswith("masktween ")]


@pytest.mark.parametrize("line", LINES)
def test_a_commands_options_and_settings_exist(line, monkeypatch):
    monkeypatch.setenv("KF_PIPELINES_ENDPOINT", "http://localhost:8888")
    _, name, *words = shlex.split(line, comments=True)
    given = get_command(app).commands[name].make_context(name, list(words)).params
    changes = [value for option, value in pairwise(words) if option == "--set"]
    if name != "study":
        recipe = {"recipe": given["recipe"]} if given.get("recipe") else {}
        resolve(parse_assignments(changes) | recipe)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in titles]
