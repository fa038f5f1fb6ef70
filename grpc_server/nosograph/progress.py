"""Progress and cancellation of the call that this thread works for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from itertools import islice
from typing import Protocol

import numpy as np
import psutil

CHARACTERS_PER_STEP = 100_000

_process = psutil.Process()
CORES: int = len(_process.cpu_affinity()) if hasattr(_process, "cpu_affinity") else psutil.cpu_count()


class Cancelled(BaseException):
    """The caller has gone. Not an Exception, so that no handler on the way swallows it."""


class Watcher(Protocol):
    def check(self) -> None:
        """Raises Cancelled if the work is no longer wanted."""

    def show(self, line: str) -> None: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def check() -> None:
    """Long work calls this, or `report`, at least once a second."""
    if current := watcher.get():
        current.check()


def report(task: str, done: int = 0, total: int = 0) -> None:
    """`task` appears in SHOW TRANSACTIONS, so it never holds a user's text."""
    if current := watcher.get():
        current.check()
        current.show(f"{task}: {done}/{total}" if total else task)


def batches[T](task: str, items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        report(task, start, len(items))
        yield items[start : start + size]


def text_batches(task: str, texts: Sequence[str]) -> Iterator[tuple[int, Sequence[str]]]:
    """Whole texts in groups of a bounded size, each with the index of its first."""
    # Even an empty text costs something.
    groups = np.cumsum([len(text) + 10 for text in texts]) // CHARACTERS_PER_STEP
    start = 0
    for size in np.unique(groups, return_counts=True)[1].tolist():
        report(task, start, len(texts))
        yield start, texts[start : start + size]
        start += size


def on_all_cores[T, R](work: Callable[[T], R], jobs: Sequence[T]) -> Iterable[R]:
    """Results in order, for work that releases the GIL."""
    if len(jobs) == 1:
        yield work(jobs[0])
        return
    pending = iter(jobs)
    with ThreadPoolExecutor(CORES) as pool:
        # Few jobs are queued at a time, so that a cancelled call stops soon.
        running = [pool.submit(work, job) for job in islice(pending, 4 * CORES)]
        while running:
            check()
            result = running.pop(0).result()
            running.extend(pool.submit(work, job) for job in islice(pending, 1))
            yield result
