"""Work on several cores: in threads, or in forked workers that inherit the loaded libraries.

Only Linux forks safely.
"""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

type Submit = Callable[..., Future[Any]]

_MOST_WORKERS = 6
_shared: Any = None
_ending = threading.Lock()


def cores() -> int:
    """How many workers to use: one, off Linux or where this process is itself a worker."""
    if sys.platform == "linux" and multiprocessing.parent_process() is None:
        return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)
    return 1


def in_threads[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """The function of each item, on every core. It pays only for long calls to NumPy or Arrow,
    which let other threads run."""
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(function, items))


@contextmanager
def importing(*modules: str) -> Iterator[None]:
    """Import as many of the modules as there is time for, in another thread, while the block runs.
    Two threads must not import one library at once, so the block's own have to be loaded."""
    thread = ThreadPoolExecutor(1)
    try:
        for module in modules:
            thread.submit(importlib.import_module, module)
        yield
    finally:
        thread.shutdown(cancel_futures=True)


@contextmanager
def workers(shared: object, n: int) -> Iterator[Submit]:
    """Gives `submit(function, *arguments)`, which calls `function(shared, *arguments)` in one of
    `n` workers or, if `n` is 0, at once in this process.

    `shared` is inherited and never pickled. Work that is unfinished when the block ends is stopped.
    """
    if not n:
        yield lambda function, *arguments: _done(function(shared, *arguments))
        return
    others, fork = set(multiprocessing.active_children()), multiprocessing.get_context("fork")
    submitted: list[Future[Any]] = []

    def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
            submitted.append(pool.submit(_run, function, *arguments))
        return submitted[-1]

    with ProcessPoolExecutor(n, fork, _start, (shared,)) as pool:
        try:
            yield submit
        finally:
            if not all(future.done() for future in submitted):
                for worker in set(multiprocessing.active_children()) - others:
                    worker.terminate()


def _done(result: Any) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(result)
    return future


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(_shared, *arguments)


def _start(shared: object) -> None:
    """Set up a worker to draw without a display, and to exit when its parent does."""
    global _shared
    _shared = shared

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        _end()

    if "matplotlib" in sys.modules:
        sys.modules["matplotlib"].use("agg")
    # The libraries' own objects need not be searched for garbage.
    gc.freeze()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _end)
    threading.Thread(target=watch, daemon=True).start()


def _end(*_: object) -> None:
    """Exit this worker, and kill any Quarto that it started."""
    # Ctrl-C comes twice, from the terminal and from the parent, and must not interrupt itself.
    if not _ending.acquire(blocking=False):
        return
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(1)
