from xml.etree import ElementTree

import numpy as np
import pytest

from masktween import InputError, fill
from masktween.models.filler import Guess
from tests.formats.exports import LABELS, SIZE, cvat, polygon, track
from tests.making import line, mask, write_frames, write_video


class Spy:
    """Notes the picture that each frame shows, by the red in which `write_frames` numbers them."""

    name = "spy"

    def __init__(self):
        self.seen = []

    def fill(self, gaps, frames):
        for gap in gaps:
            self.seen += [frames[n][0, 0, 0] for n in (gap.keyframes[0].frame, *gap.boxes)]
            yield from (Guess(gap, n, gap.keyframes[0].rle.patch(), 1) for n in gap.boxes)


def run(tmp_path, labels, **options):
    spy = Spy()
    done = fill(tmp_path / "frames", labels, tmp_path / f"out{labels.suffix}", model=spy, **options)
    return [one.frame for one in done.filled], spy.seen


def keyframes(tmp_path, *frames):
    (tmp_path / "keys.txt").write_text("".join(line(mask(frame)) for frame in frames))
    return tmp_path / "keys.txt"


def test_every_fifth_frame_keeps_its_number(tmp_path):
    write_frames(tmp_path / "frames", range(5, 25, 5))
    assert run(tmp_path, keyframes(tmp_path, 5, 20)) == ([10, 15], [5, 10, 15])


@pytest.mark.parametrize(("first", "labelled", "offset"), [(0, (1, 4), -1), (1, (0, 3), 1)])
def test_labels_that_count_from_elsewhere_show_both_ranges_and_the_offset(
    tmp_path, first, labelled, offset
):
    write_frames(tmp_path / "frames", range(first, first + 4))
    ranges = f"from {labelled[0]} to {labelled[1]}, the frames from {first} to {first + 3}"
    with pytest.raises(InputError, match=f"{ranges}; --offset {offset} "):
        run(tmp_path, keyframes(tmp_path, *labelled))
    filled, seen = run(tmp_path, tmp_path / "keys.txt", offset=offset)
    assert (filled, seen) == ([labelled[0] + 1, labelled[0] + 2], [first, first + 1, first + 2])


def test_labels_of_another_frame_rate_are_noticed_and_can_be_scaled(tmp_path):
    write_frames(tmp_path / "frames", range(8))
    own = track(0, polygon(10, frame=0), polygon(10, frame=3))
    labels = cvat(tmp_path / "in.xml", own, task="<size>4</size>")
    with pytest.raises(InputError, match=r"a video of 4 frames.*--scale"):
        run(tmp_path, labels)
    assert run(tmp_path, labels, scale=2) == ([1, 2], [0, 2, 4])


def test_labels_that_outlast_their_video_are_refused(tmp_path):
    video = write_video(tmp_path / "a.mp4", [np.zeros((48, 64, 3), np.uint8)] * 4)
    with pytest.raises(InputError, match="after the video ends"):
        fill(video, keyframes(tmp_path, 0, 7), tmp_path / "out.txt")


def test_frames_that_cvat_may_have_counted_in_text_order_are_asked_about(tmp_path):
    for old in list(write_frames(tmp_path / "frames", range(12)).iterdir()):
        old.rename(old.with_name(f"{int(old.stem)}.png"))
    own = track(0, polygon(10, frame=1), polygon(10, frame=5))
    labels = cvat(tmp_path / "in.xml", own, meta=f"<task><size>12</size>{SIZE}{LABELS}</task>")
    with pytest.raises(InputError, match="--order text or --order number"):
        run(tmp_path, labels)
    assert run(tmp_path, labels, order="number") == ([2, 3, 4], [1, 2, 3, 4])
    assert run(tmp_path, labels, order="text") == ([4], [1, 2])  # 0, 1, 10, 11, 2, 3
    assert ElementTree.parse(tmp_path / "out.xml").find("track/mask").get("frame") == "4"
