"""A pool of forked workers, which inherit the loaded libraries. Only Linux forks safely."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import psutil  # Not in `_end`, where a second signal could find it half imported.

type Submit = Callable[..., Future[Any]]

_shared: Any = None


@contextmanager
def workers(shared: object, n: int) -> Iterator[Submit]:
    """Gives `submit(function, *arguments)`, which calls `function(shared, *arguments)`.

    With one worker it does so at once, in this process.
    """
    global _shared

    def at_once(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(shared, *arguments))
        return future

    if n == 1:
        yield at_once
        return
    _shared, others = shared, set(multiprocessing.active_children())
    fork = multiprocessing.get_context("fork")
    with warnings.catch_warnings(), ProcessPoolExecutor(n, fork, _start) as pool:
        warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
        try:
            yield lambda function, *arguments: pool.submit(_run, function, *arguments)
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
        finally:
            _shared = None


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(_shared, *arguments)


def _start() -> None:
    """Set up a worker to draw without a display, and to exit when its parent does."""
    import matplotlib.pyplot as plt

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        _end()

    plt.switch_backend("agg")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _end)
    threading.Thread(target=watch, daemon=True).start()


def _end(*_: object) -> None:
    """Exit this worker, and kill any Quarto that it started."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(1)
