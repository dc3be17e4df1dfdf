"""Where the steps of training and evaluation run: in this process, in local ones, or on a Dask cluster."""

import importlib
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import joblib

from agent.errors import UserError
from agent.training.emotion.corpus import Corpus
from agent.training.progress import hidden, progress

Result = TypeVar("Result")
Shared = tuple[object, ...]  # the arguments that every item's step gets

WAIT_S = 10


class Workers:
    def __init__(self, processes: int = 1) -> None:
        self._processes = processes

    def map(self, description: str, step: Callable[..., Result], items: Sequence[Any], *shared: object) -> list[Result]:
        """Runs `step(item, *shared)` for each item, in order, under one progress bar."""
        return list(progress(self._results(step, items, shared), description, len(items)))

    def _results(self, step: Callable[..., Result], items: Sequence[Any], shared: Shared) -> Iterator[Result]:
        # joblib replaces a worker that has grown large, which loses nothing, and warns that it did.
        warnings.filterwarnings("ignore", "A worker stopped while", UserWarning)
        # Kernels would compile again for the read-only maps that joblib makes of large arrays.
        parallel = joblib.Parallel(self._processes, return_as="generator", max_nbytes=None)
        try:
            yield from parallel(joblib.delayed(_run_step)(step, item, shared) for item in items)
        except BrokenExecutor:
            raise UserError("a worker was killed, most likely for lack of memory: lower --jobs") from None


HERE = Workers()


class _Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self._client = client

    def _results(self, step: Callable[..., Result], items: Sequence[Any], shared: Shared) -> Iterator[Result]:
        sent, *each = self._client.scatter([shared, *items], hash=False)
        for future in [self._client.submit(_run_step, step, item, sent) for item in each]:
            yield future.result()


def _run_step(step: Callable[..., Result], item: object, shared: Shared) -> Result:
    with hidden():
        return step(item, *shared)


def local(corpus: Corpus, jobs: int | None) -> Workers:
    """By default, uses a process for each core or subject, as far as half the memory goes."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 8 << 30
    each = (500 << 20) + 8 * sum(recording.rows.nbytes for recording in corpus.recordings)
    affordable = max(1, memory // 2 // each)
    return Workers(min(jobs or min(joblib.cpu_count(), affordable), len(corpus.subjects)))


@contextmanager
def cluster(address: str, module: str) -> Iterator[Workers]:
    """Connects to a Dask scheduler, and checks that each worker can import the `module` that holds the steps."""
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise UserError("--scheduler needs Dask: install this package with its `dask` extra") from None
    try:
        client = distributed.Client(address, timeout=WAIT_S)
    except (OSError, ValueError):
        raise UserError(f"no Dask scheduler answers at {address}: give its address as tcp://HOST:PORT") from None
    with client:
        try:
            client.wait_for_workers(1, WAIT_S)
        except TimeoutError:
            raise UserError(f"the scheduler has no workers: start one with `dask worker {address}`") from None
        for worker, error in client.run(_load, module, on_error="return").items():
            if error:
                raise UserError(f"the worker at {worker} cannot run a fold ({error}): install this package there")
        try:
            yield _Cluster(client)
        except distributed.KilledWorker:
            raise UserError("a fold keeps killing its worker, most likely for lack of memory: give them more") from None


def _load(module: str) -> None:
    importlib.import_module(module)
