"""Numbered batches, shared out among the processes that train."""

import math
import multiprocessing
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import cv2
import torch
from torch.utils.data import DataLoader, Dataset, default_convert

from masktween.training.processes import own_cores, place


class _Numbered(Dataset[Any]):
    def __init__(self, batch: Callable[[int, int], Any]) -> None:
        self._batch = batch

    def __getitem__(self, number: tuple[int, int]) -> Any:
        return self._batch(*number)


class Stream:
    """Each pass over it is one more epoch. Its workers, and their caches, serve all the epochs.

    A batch depends on its epoch and step alone, so neither workers nor resuming change a training.
    """

    def __init__(
        self, batch: Callable[[int, int], Any], epochs: range, steps: int, is_costly: bool
    ) -> None:
        rank, processes = place()
        can_fork = multiprocessing.get_all_start_methods()[0] != "spawn"
        workers = own_cores() // 2 if can_fork and (is_costly or torch.cuda.is_available()) else 0
        if workers:  # threads that share a core wait for each other
            torch.set_num_threads(own_cores() - workers)
        self._steps = math.ceil(steps / processes)
        loader = DataLoader(
            _Numbered(batch),
            None,
            sampler=[(e, rank + processes * step) for e in epochs for step in range(self._steps)],
            collate_fn=lambda made: made,  # arrays cross between processes faster than tensors do
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
            prefetch_factor=6 if workers else None,
            worker_init_fn=lambda _: cv2.setNumThreads(0),
        )
        self._batches = iter(loader)

    def __len__(self) -> int:
        return self._steps

    def __iter__(self) -> Iterator[Any]:
        return map(default_convert, islice(self._batches, self._steps))
