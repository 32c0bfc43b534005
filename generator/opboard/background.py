"""The one place that runs work beside its caller.

Threads suit work that waits for polars, a disk or a network, all of which free the interpreter.
Work in Python itself gains only from processes.
"""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from threading import Thread
from typing import ParamSpec, TypeVar
from weakref import WeakSet

from opboard.errors import OpboardError

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

MOST_PROCESSES = 8  # one caller cannot keep more of them busy
FEWEST_BYTES = 6 * 2**20  # for less, starting workers costs more than it saves
BYTES_A_WORKER = 12 * 2**20  # begun ahead of the caller; they last while it imports polars

_pools = WeakSet[Executor]()  # at most one, whose workers end when nothing refers to it


def in_background(work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> Future[R]:
    """The coming result of a call that starts now, on a thread of its own."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, *args, **kwargs)
    pool.shutdown(wait=False)
    return future


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The items, each made on a thread while the caller works on the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def on_threads(work: Callable[[T], R], items: Iterable[T], threads: int = 2) -> Iterator[R]:
    """The result for each item, in order. After an error, no further item is begun."""
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)


def in_processes(
    work: Callable[[T], R], items: Iterator[T], size: Callable[[T], int]
) -> Iterator[tuple[T, R]]:
    """Each item with its result, in order. `size` is an item's bytes. The first ones start now.

    Workers start only while polars is not loaded, as its threads do not survive a fork. So a
    program that imports opboard's API never gets any. Without them, or for little work, each
    result is made when it is asked for.
    """
    first, pool = [], None
    for item in items:
        first.append(item)
        if len(first) > 1 and sum(map(size, first)) >= FEWEST_BYTES:
            pool = _workers()
            break
    items = chain(iter(first), items)
    if pool is None:
        return ((item, work(item)) for item in items)
    begun = deque[tuple[T, Future[R]]]()

    def begin_more() -> None:
        while sum(size(item) for item, _ in begun) < BYTES_A_WORKER * _cores():
            if (item := next(items, None)) is None:
                return
            begun.append((item, pool.submit(work, item)))

    def results() -> Iterator[tuple[T, R]]:
        try:
            while begun:
                item, future = begun.popleft()
                begin_more()
                yield item, future.result()
        except BrokenExecutor as error:
            raise OpboardError("A worker was killed, perhaps for lack of memory.") from error

    begin_more()
    return results()


def _workers() -> Executor | None:
    if not _pools and _cores() > 1 and "polars" not in sys.modules:
        from concurrent.futures import ProcessPoolExecutor  # noqa: PLC0415 - slow to import

        with suppress(OSError, NotImplementedError):  # some sandboxes have no semaphores
            _pools.add(pool := ProcessPoolExecutor(_cores(), initializer=_serve_parent))
            return pool
    return next(iter(_pools), None)


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, MOST_PROCESSES)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process  # noqa: PLC0415 - slow to import

    def follow() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()
