"""Frame numbers in file names."""

import re
from collections.abc import Callable, Mapping, Sequence

_LAST_NUMBER = re.compile(r"(?s)(.*?)([0-9]{1,18})([^0-9]*)")
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}\Z")
_LONGEST = 255


def base(name: str) -> str:
    r"""A file's own name. No folder that a label file names is ever followed out of its home.

    >>> base("..\\frames/clip 2/0007.jpg")
    '0007.jpg'
    """
    return name.replace("\\", "/").rpartition("/")[2]


def stem(name: str) -> str:
    return _SUFFIX.sub("", base(name))


def parts(name: str) -> tuple[str, str, str] | None:
    """What stands before the last number in a name's stem, its digits, and what follows."""
    own = stem(name)
    found = _LAST_NUMBER.fullmatch(own) if len(own) <= _LONGEST else None
    return (found[1], found[2], found[3]) if found else None


def number_in(name: str) -> int | None:
    return int(found[1]) if (found := parts(name)) else None


def numbers_in(names: Sequence[str]) -> list[int] | None:
    """The frame of each, if the names differ in their last number and in nothing else.

    >>> numbers_in(["v2/10.jpg", "v2/9.jpg"]), numbers_in(["a1.jpg", "b7.jpg"])
    ([10, 9], None)
    """
    found = [one for one in map(parts, names) if one]
    numbers = [int(digits) for _, digits, _ in found]
    is_series = len({one[::2] for one in found}) == 1 and len(set(numbers)) == len(names)
    return numbers if is_series else None


def namer(known: Mapping[int, str], default: str) -> Callable[[int], str]:
    """A frame's name: its own, or one like the others', or `default` formatted with its number.

    >>> namer({5: "clip/img_005.jpg"}, "{:06}.png")(12)
    'clip/img_012.jpg'
    """
    first = min(known, default=0)
    found = parts(known.get(first, ""))
    if not found or int(found[1]) != first:
        return lambda frame: known.get(frame) or default.format(frame)
    name, (before, digits, _) = known[first], found
    start = len(name) - len(base(name)) + len(before)
    head, tail = name[:start], name[start + len(digits) :]
    width = len(digits) if digits.startswith("0") else 0
    return lambda frame: known.get(frame) or f"{head}{frame:0{width}}{tail}"


def file_stem(name: str, frame: int) -> str:
    """For a file of ours about this frame, which must read back as the same frame."""
    own = stem(name)
    is_plain = number_in(name) == frame and own.isprintable() and not own.startswith(".")
    return own if is_plain and len(own.encode()) < 200 else f"{frame:06}"
