"""How a stage reports on long work without knowing about terminals."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")
Note = Callable[[str], None]  # shows the user one line about the work, such as a wait


class Progress(Protocol):
    def __call__(self, items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
        """Yield `items`, showing how far along they are."""


def silent(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:  # noqa: ARG001
    """The items as they are: the `Progress` that shows nothing."""
    return items
