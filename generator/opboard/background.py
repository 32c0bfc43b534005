"""The one place that runs work beside its caller.

Threads suit work that waits for polars, a disk or a network, all of which free the interpreter.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")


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
