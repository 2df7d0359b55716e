"""The tasks that an export's `<meta>` describes, and the elements that belong to each."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from masktween.labels import Size

VIDEO, IMAGES = "cvat-video", "cvat-images"
_WHOLE = re.compile(r"\s*([0-9]{1,18})(?:\.0*)?\s*")


def whole_number(text: str | None, what: str) -> int:
    if not (found := _WHOLE.fullmatch(text or "")):
        raise ValueError(f"{what} is {'missing' if text is None else 'not a whole number'}")
    return int(found[1])


@dataclass
class Task:
    name: str = ""
    start: int = 0
    stop: int | None = None
    step: int = 1
    count: int | None = None
    size: Size | None = None
    video: str = ""  # the name of its video file
    is_job: bool = False  # a part of a task
    shift: int = 0  # what a project adds to its frame numbers
    belonging: dict[str, str] = field(default_factory=dict)  # what marks its elements in a project
    tracks: list[Element] = field(default_factory=list)
    images: list[Element] = field(default_factory=list)
    by_frame: dict[int, Element] = field(default_factory=dict)  # its images


def tasks_of(root: Element) -> list[Task]:
    """Those that have any track or image; else the only one."""
    listed = root.findall("meta/project/tasks/task")
    own: dict[tuple[str | None, str | None], list[Element]] = defaultdict(list)
    for element in root:
        if element.tag in ("track", "image"):
            key = (element.get("task_id"), element.get("subset")) if listed else (None, None)
            own[key].append(element)
    shifts, tasks = _shifts(listed), []
    by_id = {task.findtext("id"): task for task in listed}
    for (task_id, subset), elements in (own or {(None, None): []}).items():
        about = by_id.get(task_id, root.find("meta/task"))
        if about is not None and subset and (about.findtext("subset") or subset) != subset:
            about = next((one for one in listed if one.findtext("subset") == subset), about)
        task = _task(root.find("meta/job") if about is None else about, root)
        task.name = task.name or subset or task_id or ""
        task.belonging = {k: v for k, v in (("task_id", task_id), ("subset", subset)) if v}
        task.tracks = [one for one in elements if one.tag == "track"]
        task.images = [one for one in elements if one.tag == "image"]
        frames = [shape.get("frame") for track in task.tracks for shape in track]
        frames += [image.get("id") for image in task.images]
        first = min((whole_number(one, "a frame") for one in frames if one), default=0)
        task.shift = shift if (shift := shifts.get(task_id, 0)) + task.start <= first else 0
        tasks.append(task)
    return tasks


def _task(about: Element | None, root: Element) -> Task:
    about = Element("task") if about is None else about

    def number(name: str) -> int | None:
        text = (about.findtext(name) or "").strip() or (root.findtext(f"meta/{name}") or "").strip()
        return whole_number(text, f"<{name}>") if text else None

    step = re.search(r"step\s*=\s*([0-9]{1,9})", about.findtext("frame_filter") or "")
    height, width = number("original_size/height"), number("original_size/width")
    return Task(
        name=(about.findtext("name") or "").strip(),
        start=number("start_frame") or 0,
        stop=number("stop_frame"),
        step=max(int(step[1]), 1) if step else 1,
        count=number("size"),
        size=(height, width) if height and width else None,
        video=(about.findtext("source") or root.findtext("meta/source") or "").strip(),
        is_job=about.tag == "job",
    )


def _shifts(listed: list[Element]) -> dict[str | None, int]:
    """A project counts the frames of each subset's tasks one after another."""
    shifts: dict[str | None, int] = {}
    totals: dict[str | None, int] = defaultdict(int)
    for about in sorted(
        listed, key=lambda about: whole_number(about.findtext("id"), "a task's id")
    ):
        task, subset = _task(about, about), about.findtext("subset")
        shifts[about.findtext("id")] = totals[subset]
        totals[subset] += task.start + task.step * (task.count or 0)
    return shifts
