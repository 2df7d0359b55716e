"""A video file's frames, counted in the order in which they are shown."""

import shutil
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer

from masktween.errors import InputError
from masktween.labels import MAX_PIXELS, Pixels, Size

# No playlist is among them, so a file cannot make the decoder open another, or an address.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,nut,gif,h264,hevc,m4v,ivf,yuv4mpegpipe"
_TRIED = 24  # frames that must decode as their packets promise
_HELD_BYTES, _MIN_HELD = 256 << 20, 4  # of frames in memory, as the decoder gives them
_SPILLED_BYTES = 4 << 30


class Video:
    """Decodes forward. Once a gap proves longer than memory holds, frames also go to disk."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        self._times: list[int | None] = []
        self._starts = [0]  # the frames from which decoding can begin
        self.rest()
        with self._explained():
            if not self._index_packets():
                self._index_frames()

    def rest(self) -> None:
        """Close the decoder and drop its frames, until the next is asked for."""
        self._held: OrderedDict[int, av.VideoFrame] = OrderedDict()
        self._ring: _Ring | None = None
        self._ahead: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._next: int | None = None

    def __len__(self) -> int:
        return len(self._times)

    def picture(self, number: int) -> Pixels:
        with self._lock, self._explained():
            if number not in self._held:
                if self._ring and (spilled := self._ring.get(number)) is not None:
                    return spilled
                self._decode_to(number)
            return self._pixels(self._held[number])

    def _decode_to(self, number: int) -> None:
        start = self._starts[bisect_right(self._starts, number) - 1]
        if self._next is not None and number < self._next and not self._ring:
            self._ring = _Ring(self.size)
        # What a seek skips in a long gap is asked for soon after.
        skippable = self._ring.slots // 2 if self._ring else _TRIED
        if self._next is None or not start - skippable <= self._next <= number:
            self._ahead = self._decoded(start)
        self._next = None
        for reached, frame in self._ahead:
            self._held[reached] = frame
            if len(self._held) > max(_HELD_BYTES // (2 * frame.width * frame.height), _MIN_HELD):
                oldest, old = self._held.popitem(last=False)
                if self._ring and abs(number - oldest) < self._ring.slots:
                    self._ring.put(oldest, self._pixels(old))
            if reached == number:
                self._next = number + 1
                return
        raise InputError(f"{self.path}: damaged, as frame {number} cannot be decoded")

    def _decoded(self, start: int) -> Iterator[tuple[int, av.VideoFrame]]:
        with self._opened() as (container, stream):
            # Some containers seek to just after the place that is asked for.
            if (place := self._starts.index(start)) and (time := self._times[start]) is not None:
                container.seek(time, stream=stream)
                first = next(container.decode(stream), None)
                is_late = first is None or first.pts is None or first.pts > time
                if is_late:
                    yield from self._decoded(self._starts[place - 1])
                    return
                container.seek(time, stream=stream)
            number = start
            for frame in container.decode(stream):
                if start and number == start and (frame.pts or 0) < (self._times[start] or 0):
                    continue
                if number >= len(self) or frame.pts != self._times[number] or frame.is_corrupt:
                    return
                yield number, frame
                number += 1

    def _index_packets(self) -> bool:
        """Quick, as it decodes next to nothing; but right only where a packet is a frame."""
        packets, tried = [], list[int | None]()
        with self._opened() as (container, stream):
            for packet in container.demux(stream):
                if packet.size and not packet.is_discard:
                    packets.append((packet.pts, packet.is_keyframe))
                if len(tried) < _TRIED:
                    tried += [self._noted(frame, stream) for frame in stream.decode(packet)]
        times = sorted({time for time, _ in packets if time is not None})
        if not tried or len(times) < len(packets) or tried[:_TRIED] != times[:_TRIED]:
            return False
        keys = {time for time, is_key in packets if is_key}
        self._times = list(times)
        self._starts += [number for number, time in enumerate(times) if number and time in keys]
        return True

    def _index_frames(self) -> None:
        with self._opened() as (container, stream):
            frames = [(self._noted(one, stream), one.key_frame) for one in container.decode(stream)]
        if not frames:
            raise InputError(f"{self.path}: holds no frame that can be decoded")
        self._times = [time for time, _ in frames]
        if all(a is not None and b is not None and a < b for a, b in pairwise(self._times)):
            self._starts += [
                number for number, (_, is_key) in enumerate(frames) if number and is_key
            ]

    def _noted(self, frame: av.VideoFrame, stream: av.VideoStream) -> int | None:
        """Take the video's size and orientation from its first frame; return the frame's time."""
        if not hasattr(self, "size"):
            data = frame.side_data.get("DISPLAYMATRIX")
            a, b, _, c, d, *_ = np.frombuffer(data, np.int32).tolist() if data else (1, 0, 0, 0, 1)
            self._is_turned = abs(b) > abs(a)
            self._steps = [-1 if one < 0 else 1 for one in ((b, c) if self._is_turned else (d, a))]
            self.size: Size = (
                (frame.width, frame.height) if self._is_turned else (frame.height, frame.width)
            )
            self.rate = Fraction(stream.average_rate or 25)
        return frame.pts

    def _pixels(self, frame: av.VideoFrame) -> Pixels:
        # A converter with threads of its own would hang any process that is forked from this one.
        pixels = frame.to_ndarray(format="rgb24", threads=1)
        pixels = pixels.swapaxes(0, 1) if self._is_turned else pixels
        if pixels.shape[:2] != self.size:
            raise InputError(f"{self.path}: its frames change size part-way")
        return np.ascontiguousarray(pixels[:: self._steps[0], :: self._steps[1]])

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        allowed = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
        limit = {"max_pixels": str(MAX_PIXELS)}
        with av.open(
            f"file:{self.path}",
            "r",
            options=limit,
            container_options=allowed,
            metadata_errors="replace",
        ) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream):
                raise InputError(f"{self.path}: holds no video")
            if stream.width * stream.height > MAX_PIXELS:
                raise InputError(f"{self.path}: larger than the limit of {MAX_PIXELS:,} pixels")
            stream.thread_type = "AUTO"
            yield container, stream

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path}: cannot read it as a video ({error.strerror}); "
                "frames are a video file or a folder of images"
            ) from error


class _Ring:
    """The latest frames, in a temporary file that has no name."""

    def __init__(self, size: Size) -> None:
        self._shape, self._bytes = (*size, 3), 3 * size[0] * size[1]
        room = min(_SPILLED_BYTES, shutil.disk_usage(tempfile.gettempdir()).free // 4)
        self.slots = max(room // self._bytes, 1)
        self._file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._numbers: dict[int, int] = {}

    def put(self, number: int, pixels: Pixels) -> None:
        self._file.seek(number % self.slots * self._bytes)
        self._file.write(pixels.data)
        self._numbers[number % self.slots] = number

    def get(self, number: int) -> Pixels | None:
        if self._numbers.get(number % self.slots) != number:
            return None
        self._file.seek(number % self.slots * self._bytes)
        return np.frombuffer(self._file.read(self._bytes), np.uint8).reshape(self._shape)
