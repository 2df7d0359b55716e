"""What the steps of a batch hand on."""

from typing import Literal

from masktween.settings import Section

REPORT = "report.json"  # in the output


class Batch(Section):
    """Each place is a folder or an S3 prefix, with one entry a clip."""

    frames: str
    masks: str
    out: str
    boxes: str = ""
    model: str
    extend: int = 0
    unboxed: bool = False


class Entry(Section):
    """The names that belong to a clip. One in each place that was given is right."""

    clip: str
    frames: list[str]
    masks: list[str]
    boxes: list[str]


class Plan(Section):
    batch: Batch  # whose model is a fixed version
    shards: list[list[Entry]]


class BatchReport(Section):
    version: Literal[1] = 1
    model: str
    filled: int  # clips
    unchanged: int  # clips that an earlier run had filled
    masks: int  # that this run made
    failed: dict[str, str]  # why, by clip
