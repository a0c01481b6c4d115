"""Where work runs: in this process, in a local pool, or on a Dask cluster. All three are an Executor."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from multiprocessing.connection import wait
from typing import Any, TypeVar

from reportgen.cluster import open_cluster
from reportgen.config.schema import ComputeConfig

Result = TypeVar("Result")

MAX_AUTO_JOBS = 8


class Inline(Executor):
    def submit(self, work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(work(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def start(workers: Executor, work: Callable[..., Result], *args: Any) -> Future[Result]:
    return workers.submit(_run_with_fixed_settings, work, *args)


@contextmanager
def fixed_settings() -> Iterator[None]:
    """Results depend on neither the machine's cores nor the caller's settings, and libraries give no warnings."""
    import numpy as np
    from sklearn import config_context

    with (
        _thread_pools().limit(limits=1),
        config_context(**_scikit_learn_defaults()),
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def forests_in_threads(workers: Executor, compute: ComputeConfig) -> AbstractContextManager[Any]:
    """For a stage that the workers have to wait for: its forests may then use their cores."""
    from joblib import parallel_config

    return parallel_config("threading", n_jobs=1 if isinstance(workers, Inline) else job_count(compute))


@contextmanager
def open_workers(compute: ComputeConfig) -> Iterator[Executor]:
    jobs = job_count(compute)
    if compute.dask_scheduler:
        with open_cluster(compute.dask_scheduler) as executor:
            yield executor
    elif jobs == 1:
        yield Inline()
    else:
        with local_pool(jobs) as executor:
            yield executor


@contextmanager
def local_pool(jobs: int) -> Iterator[Executor]:
    # A fork shares the imports, which cost more than a small audit's fits. Only Linux makes it safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, initializer=_serve_parent_only)
    others = set(multiprocessing.active_children())
    with warnings.catch_warnings(action="ignore"):
        pool.submit(int)  # forks now, while this process is still small
    try:
        yield pool
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _run_with_fixed_settings(work: Callable[..., Result], *args: Any) -> Result:
    with fixed_settings():
        return work(*args)


@cache
def _thread_pools() -> Any:
    import sklearn.ensemble  # noqa: F401  (loads OpenMP and BLAS, which can only be limited once loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def _scikit_learn_defaults() -> dict[str, Any]:
    from sklearn import get_config

    with ThreadPoolExecutor(1) as thread:  # settings belong to a thread, and a new one has the defaults
        return thread.submit(get_config).result()


def can_fork() -> bool:
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


def job_count(compute: ComputeConfig) -> int:
    if multiprocessing.current_process().daemon:
        return 1
    if compute.jobs != "auto":
        return compute.jobs
    from joblib import cpu_count  # which knows a container's CPU quota

    # Elsewhere a worker imports the caller's script again, which only the command line is sure to survive.
    return min(cpu_count(), MAX_AUTO_JOBS) if can_fork() else 1


def _serve_parent_only() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent's handler would end a worker with a traceback
    logging.disable()  # a library's log may quote a cell
    parent = multiprocessing.parent_process()
    assert parent is not None

    def exit_with_parent() -> None:
        wait([parent.sentinel])
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
