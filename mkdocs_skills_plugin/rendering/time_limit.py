"""A time limit for code that may never leave a regular expression, where no thread can stop it."""

import atexit
import signal
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.pool import Pool

T = TypeVar("T")


def within(seconds: float, function: Callable[..., T], *arguments: object) -> T:
    """Raises TimeoutError. Call it in a main thread."""
    limited = _by_signal if hasattr(signal, "setitimer") else _in_another_process
    return limited(seconds, function, arguments)


def _by_signal(seconds: float, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return function(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _in_another_process(seconds: float, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    """For Windows, which has no timer signal. The process is kept until a call runs out of time."""
    result = _pool().apply_async(function, arguments)
    result.wait(seconds)
    if not result.ready():
        _pool().terminate()
        _pool.cache_clear()
        raise TimeoutError
    return result.get()


@cache
def _pool() -> "Pool":
    import multiprocessing  # slow to import, and most systems never need it

    pool = multiprocessing.get_context("spawn").Pool(1)
    atexit.register(pool.terminate)
    pool.apply(int)  # so that its start does not count against a limit
    return pool
