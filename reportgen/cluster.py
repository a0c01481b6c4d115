"""A Dask cluster as an Executor."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from reportgen.errors import InputError
from reportgen.faults import Fault, WorkerFault, is_out_of_memory

Result = TypeVar("Result")

KEY = "compute.dask_scheduler"
CONNECT_SECONDS = 5
NO_WORKERS_SECONDS = 60
"""Long enough for a worker to be restarted."""
POLL_SECONDS = 1


class Cluster(Executor):
    """Dask waits for new workers for ever. This fails the waiting tasks once there has been none for a while."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._waiting: set[Future[Any]] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        if self._client.status == "running":
            self._waiting.add(future)
            task = self._executor.submit(_result_or_error, work, *args, **kwargs)
            task.add_done_callback(partial(self._pass_on, future))
        else:
            future.set_exception(self._error("stopped answering"))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    def _pass_on(self, future: Future[Any], task: Future[Any]) -> None:
        from distributed import KilledWorker

        if task.cancelled():
            self._fail(future, self._error("stopped answering"))
        elif isinstance(task.exception(), KilledWorker):
            self._fail(future, self._error("lost each worker that it gave one task to, perhaps for lack of memory"))
        elif error := task.exception() or task.result()[1]:
            self._fail(future, error)
        else:
            self._waiting.discard(future)
            with suppress(InvalidStateError):  # it was given up on
                future.set_result(task.result()[0])

    def _fail(self, future: Future[Any], error: BaseException) -> None:
        self._waiting.discard(future)
        with suppress(InvalidStateError):
            future.set_exception(error)

    def _watch(self) -> None:
        last_seen = time.monotonic()
        while not self._closed.wait(POLL_SECONDS):
            with suppress(Exception):  # a scheduler that does not answer has no workers to offer either
                if self._client.sync(self._client.scheduler.ncores, callback_timeout=CONNECT_SECONDS):
                    last_seen = time.monotonic()
            if time.monotonic() - last_seen > NO_WORKERS_SECONDS:
                for future in self._waiting.copy():
                    self._fail(future, self._error(f"has had no workers for {NO_WORKERS_SECONDS} seconds"))

    def _error(self, event: str) -> InputError:
        return InputError(f"The Dask scheduler at {self._address} {event}. Check the cluster, and run again.", KEY)


def _result_or_error(
    work: Callable[..., Result], /, *args: Any, **kwargs: Any
) -> tuple[Result | None, Exception | None]:
    """A worker logs the error and the arguments of a task that raises, and they may quote cells and the config."""
    try:
        return work(*args, **kwargs), None
    except Exception as error:
        if is_out_of_memory(error):
            return None, MemoryError()
        if isinstance(error, InputError):
            return None, InputError(str(error), error.key)
        return None, WorkerFault(Fault.of("task", error).error)


@contextmanager
def open_cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A Dask cluster needs the `dask` extra: pip install '.[dask]' in the checkout.", KEY) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answered at {address} within {CONNECT_SECONDS} seconds. "
            f"Check the address (such as tcp://host:8786), or remove `{KEY}` to work locally.",
            KEY,
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            client.run(exec, "import reportgen")
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers. Start one.", KEY) from None
        except ImportError:
            raise InputError(f"A worker of {address} lacks reportgen. Install it on every worker.", KEY) from None
        with Cluster(client, address) as cluster:
            yield cluster
