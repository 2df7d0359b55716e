"""The manual's pages, and the commands in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    """Each line of its shell blocks, and each of its Python blocks, with the language."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            yield language, block
        elif language == "sh":
            lines = block.replace("\\\n", " ").splitlines()
            yield from ((language, line) for line in lines if not line.startswith("#"))
