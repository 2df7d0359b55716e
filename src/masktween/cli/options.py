"""Options that several commands have, and how they speak."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; `recipes NAME` lists them."),
]
Model = Annotated[
    str, Option(help="default, interpolate, sam2, a folder, or models:/NAME@champion.")
]
Workdir = Annotated[Path, Option(help="Where `run` keeps the registry.")]
Unboxed = Annotated[bool, Option("--unboxed", help="Also fill frames that have no box.")]
Extend = Annotated[
    int, Option(help="Follow each track up to this many frames beyond its first and last mask.")
]
Seeds = Annotated[int, Option(help="How many of each of a study's recipes to train.")]


def tell(lines: Iterable[str]) -> None:
    """Names from label files must not reach a terminal as its control codes."""
    for line in lines:
        print(" ", "".join(c if c.isprintable() else repr(c)[1:-1] for c in line))
