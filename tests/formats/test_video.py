import subprocess
import sys
import weakref
from dataclasses import replace
from itertools import groupby

import av
import numpy as np
import pytest
from PIL import Image

from masktween import InputError, fill
from masktween.filling import fill_clip
from masktween.formats import frames as frames_module
from masktween.formats import video
from masktween.formats.frames import Frames
from masktween.labels import Clip
from masktween.models.filler import Guess
from tests.making import filmed, line, mask, write_video

MASKS = [mask(frame, x=frame % 50) for frame in range(70)]
PICTURES = [filmed([one])[one.frame] for one in MASKS]
UNEVEN = np.random.default_rng(0).integers(10, 200, 70).cumsum().tolist()
KINDS = {
    "B-frames": ("a.mp4", {"g": "12", "bf": "3"}),
    "open groups": ("a.mp4", {"x264-params": "keyint=12:open-gop=1:b-adapt=0"}),
    "late and uneven": ("a.mkv", {"times": [5000 + time for time in UNEVEN], "g": "12"}),
    "transport stream": ("a.ts", {"g": "12"}),
    "avi": ("a.avi", {"g": "12", "bf": "2"}),
    "no times": ("a.h264", {"g": "12"}),
    "webm": ("a.webm", {"codec": "libvpx", "g": "12"}),
}


def decoded(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def assert_frames_equal_the_decoders(path, monkeypatch):
    monkeypatch.setattr(video, "_HELD_BYTES", 0)
    monkeypatch.setattr(video, "_SPILLED_BYTES", 10 * PICTURES[0].nbytes)
    expected, frames = decoded(path), Frames.open(path)
    assert frames.numbers == list(range(len(expected)))
    for number in np.random.default_rng(1).permutation(frames.numbers * 2):
        assert np.array_equal(frames.read(number), expected[number]), number


@pytest.mark.parametrize("kind", KINDS)
def test_frames_in_any_order_are_those_of_a_plain_decoding(tmp_path, monkeypatch, kind):
    name, options = KINDS[kind]
    assert_frames_equal_the_decoders(write_video(tmp_path / name, PICTURES, **options), monkeypatch)


@pytest.mark.parametrize(("name", "skipped", "early"), [("b.mp4", 0, 5), ("b.mkv", 5, 0)])
def test_a_video_trimmed_between_keyframes_starts_with_what_is_shown(
    tmp_path, monkeypatch, name, skipped, early
):
    whole = write_video(tmp_path / "a.mp4", PICTURES, g="12")
    with av.open(str(whole)) as source, av.open(str(tmp_path / name), "w") as cut:
        stream = cut.add_stream_from_template(source.streams.video[0])
        for packet in [one for one in source.demux(video=0) if one.size][skipped:]:
            shift = early * packet.duration
            packet.pts, packet.dts, packet.stream = packet.pts - shift, packet.dts - shift, stream
            cut.mux(packet)
    assert len(decoded(tmp_path / name)) < len(PICTURES)
    assert_frames_equal_the_decoders(tmp_path / name, monkeypatch)


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_phone_video_is_turned_as_a_viewer_shows_it(tmp_path, degrees):
    path = write_video(tmp_path / "a.mp4", PICTURES[:2], rotation=degrees)
    frames, expected = Frames.open(path), np.rot90(decoded(path)[1], degrees // 90)
    assert frames.size(1) == expected.shape[:2]
    assert np.array_equal(frames[1], expected)


def test_a_video_gives_the_masks_of_its_own_decoded_frames(tmp_path, tween):
    path = write_video(tmp_path / "a.mp4", PICTURES[:20], g="6", bf="2")
    (tmp_path / "frames").mkdir()
    for number, picture in enumerate(decoded(path)):
        Image.fromarray(picture).save(tmp_path / "frames" / f"{number}.png")
    (keys := tmp_path / "keys.txt").write_text("".join(line(MASKS[n]) for n in (0, 4, 19)))
    for name in "a.mp4", "frames":
        assert len(fill(tmp_path / name, keys, tmp_path / f"{name}.txt", model=tween).filled) == 17
    assert (tmp_path / "a.mp4.txt").read_text() == (tmp_path / "frames.txt").read_text()


def test_a_cut_off_file_and_a_playlist_are_refused(tmp_path):
    path = write_video(tmp_path / "a.mp4", PICTURES)
    (tmp_path / "cut.mp4").write_bytes(path.read_bytes()[:2000])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    for name in "cut.mp4", "list.mp4":
        with pytest.raises(InputError, match=rf"{name}: cannot read it as a video"):
            Frames.open(tmp_path / name)


@pytest.mark.parametrize("every", [5, 100])
def test_a_long_video_of_50_objects_is_streamed_and_seldom_decoded_twice(
    tmp_path, monkeypatch, every
):
    monkeypatch.setattr(video, "_HELD_BYTES", 8 * PICTURES[0].nbytes)
    monkeypatch.setattr(frames_module, "_KEPT_BYTES", 0)
    frames, alive, decodings = Frames.open(write_video(tmp_path / "a.mp4", PICTURES * 9)), [], []
    decoded_from = frames.video._decoded
    monkeypatch.setattr(
        frames.video,
        "_decoded",
        lambda start: (decodings.append(1) or one for one in decoded_from(start)),
    )

    class Inward:
        name = "inward"

        def fill(self, gaps, frames):
            for ends, alike in groupby(gaps, lambda gap: [one.frame for one in gap.keyframes]):
                for number in sorted(
                    range(ends[0], ends[1] + 1), key=lambda n: -abs(2 * n - sum(ends))
                ):
                    alive.append(weakref.ref(frames[number]))
                yield from (Guess(gap, n, None, 0) for gap in alike for n in gap.boxes)

    dots = [mask(0, x=n, w=1, track=str(n)) for n in range(50)]
    drawn = tuple(replace(dot, frame=frame) for frame in range(0, 601, every) for dot in dots)
    fill_clip(Inward(), frames, Clip(drawn), None)
    assert len({id(one()) for one in alive if one() is not None}) <= 8
    assert len(frames.video._held) <= 12
    assert 601 <= len(decodings) < 1.25 * 601


def test_a_process_can_fork_after_filling_a_video(demo):
    write_video(demo / "clip.mp4", [np.zeros((48, 64, 3), np.uint8)] * 5)
    program = (
        "import os, masktween; masktween.fill('clip.mp4', 'keys.txt', 'out.txt');"
        "os.wait() if os.fork() else os._exit(0)"
    )
    assert not subprocess.run([sys.executable, "-c", program], cwd=demo, timeout=60).returncode
