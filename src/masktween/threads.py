"""Several streams of work at once. OpenCV, Pillow and ONNX Runtime let go of Python's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import islice, starmap
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(CORES, 6)  # more would only queue for the lock


def interleaved(streams: Iterable[Iterator[Item]]) -> Iterator[Item]:
    """The items of all the streams, as they come. Only a few streams are under way at a time.

    >>> sorted(interleaved(iter(range(1, n)) for n in (3, 1, 4)))
    [1, 1, 2, 2, 3]
    """
    waiting, pool = iter(streams), _pool(os.getpid())
    running: dict[Future[list[Item]], Iterator[Item]] = {}

    def advance(stream: Iterator[Item]) -> None:
        running[pool.submit(list, islice(stream, 1))] = stream

    try:
        for stream in islice(waiting, WORKERS + 1):
            advance(stream)
        while running:
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                stream, items = running.pop(done), done.result()
                for successor in [stream] if items else islice(waiting, 1):
                    advance(successor)
                yield from items
    finally:
        wait(running)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """In the items' order.

    >>> side_by_side(abs, [-3, 1, -2])
    [3, 1, 2]
    """

    def stream(place: int, item: Item) -> Iterator[tuple[int, Result]]:
        yield place, work(item)

    results = dict(interleaved(starmap(stream, enumerate(items))))
    return [results[place] for place in sorted(results)]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for the process's life, as the libraries keep a little for every thread that they see.

    Work in it must not wait for other work in it.
    """
    return ThreadPoolExecutor(WORKERS)
