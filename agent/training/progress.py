"""Progress bars, on stderr."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from operator import length_hint
from typing import TypeVar

import rich.console
import rich.progress

Item = TypeVar("Item")

_hidden = ContextVar("hidden", default=False)


@contextmanager
def hidden() -> Iterator[None]:
    """Hides the bars of work that is one step of an outer bar."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    if _hidden.get():
        return items
    return _tracked(items, f"{description:<22}", total)


def _tracked(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    bar = rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True)
    task = bar.add_task(description, total=total or length_hint(items))
    with bar if bar.console.is_terminal else nullcontext():
        for item in items:
            yield item
            bar.advance(task)
    bar.console.print(bar)  # only a finished bar stays, so that an error stands alone
