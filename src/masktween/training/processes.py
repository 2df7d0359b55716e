"""One process for each GPU of this machine, which Lightning joins by DDP.

Lightning would start them by running the whole program again, pipeline step and all.
"""

import logging
import os
import socket
from collections.abc import Callable
from logging.handlers import QueueHandler, QueueListener
from typing import Any, TypeVar

import torch
from torch import multiprocessing

from masktween.errors import InputError
from masktween.threads import CORES

Result = TypeVar("Result")


def place() -> tuple[int, int]:
    """This process's rank, and how many there are."""
    return int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


def own_cores() -> int:
    return max(CORES // place()[1], 1)


def in_processes(work: Callable[[], Result], count: int) -> Result:
    """The first one's result, which must be small. Only its log is passed on."""
    if count == 1:
        return work()
    context = multiprocessing.get_context("spawn")
    records, results = context.Queue(), context.SimpleQueue()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    listener = QueueListener(records, logging.getLogger("masktween"))  # type: ignore[arg-type]
    listener.start()
    try:
        running = multiprocessing.start_processes(  # type: ignore[attr-defined,no-untyped-call]
            _member, (work, count, port, records, results), count, join=False
        )
        while results.empty() and not running.join(0.1):
            pass
        result = results.get()
        if isinstance(result, Exception):
            for process in running.processes:
                process.kill()
            raise result
        while not running.join():
            pass
    finally:
        listener.stop()
    return result  # type: ignore[no-any-return]


def _member(
    rank: int, work: Callable[[], object], count: int, port: int, records: Any, results: Any
) -> None:
    own = {"LOCAL_RANK": rank, "WORLD_SIZE": count, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    os.environ.update({name: str(value) for name, value in own.items()})
    torch.set_num_threads(own_cores())
    if torch.cuda.is_available():
        torch.cuda.set_device(rank)
    log = logging.getLogger("masktween")
    log.handlers, log.propagate = [logging.NullHandler() if rank else QueueHandler(records)], False
    log.setLevel(logging.INFO)
    try:
        result = work()
    except (InputError, OSError) as error:
        results.put(error)
    else:
        if not rank:
            results.put(result)
