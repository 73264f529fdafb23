"""Runs points on Dask: a cluster inside this process, or the user's own."""

import json
import logging
import sys
import tempfile
import uuid
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import dask.config
import distributed
from distributed.comm import inproc

from ...support.errors import InputError, RunError
from . import task
from .plan import Point

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_LOCAL_SETTINGS = {
    # Dask always starts an HTTP server. These leave it nothing to serve.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Dask's monitors would take CPU time from the points.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.large-graph-warning-threshold": "1TB",
}

# Dask's functions have no annotations, which mypy would refuse.
_dask: Any = distributed


@contextmanager
def _local(workers: int) -> Iterator[Any]:
    """A client of a Dask cluster that lives inside this process.

    Its parts talk in memory, so no other user can send them code. Workers are
    threads, since each point gets a process anyway, and Dask's own processes
    would import the user's script again.
    """
    # Otherwise Dask finds its own address by opening a route to a public DNS
    # server.
    inproc.global_manager._ip = inproc.global_manager._ip or _LOOPBACK
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_LOCAL_SETTINGS))
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="gemflash-")
        )
        private = {
            "protocol": "inproc://",
            "dashboard": False,
            # Left out, this would be every interface.
            "dashboard_address": f"{_LOOPBACK}:0",
        }
        worker = {
            "nthreads": workers,
            "memory_limit": 0,
            "local_directory": scratch,
        }
        cluster = _dask.SpecCluster(
            {0: {"cls": distributed.Worker, "options": private | worker}},
            {"cls": distributed.Scheduler, "options": private},
            silence_logs=logging.CRITICAL,
        )
        stack.enter_context(cluster)
        yield stack.enter_context(_dask.Client(cluster, set_as_default=False))


@contextmanager
def _remote(address: str) -> Iterator[Any]:
    try:
        client = _dask.Client(
            address, timeout=_CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"scheduler: cannot reach '{address}' ({error}); give the "
            "address that `dask scheduler` prints, such as tcp://HOST:8786"
        ) from None
    with client:
        if not client.nthreads():
            print(
                f"gemflash: {address} has no workers yet; waiting for some",
                file=sys.stderr,
            )
        yield client


def answers(
    points: Mapping[str, Point],
    scheduler: Any,
    workers: int,
    outdirs: Path | None,
) -> Generator[tuple[str, dict[str, Any]], None, None]:
    """Each point's key, and its "result" or "error", as they finish.

    Closing the generator stops the points that are under way.
    """
    with ExitStack() as stack:
        if scheduler is None:
            client = stack.enter_context(_local(min(workers, len(points))))
        elif isinstance(scheduler, str):
            client = stack.enter_context(_remote(scheduler))
        else:
            client = scheduler
        keys = dict(zip(_submit(client, points, outdirs), points, strict=True))
        try:
            for future in _dask.as_completed(keys, loop=client.loop):
                answer = _answer(future)
                if "error" in answer and scheduler and "worker" in answer:
                    answer["error"] = f"{answer['worker']}: {answer['error']}"
                yield keys.pop(future), answer
                future.release()
        finally:
            if keys and client.status == "running":
                client.cancel(list(keys))


def _submit(
    client: Any, points: Mapping[str, Point], outdirs: Path | None
) -> Any:
    cloudpickle.register_pickle_by_value(task)
    supervise, sweep, folder = task.supervise, uuid.uuid4().hex, Path.cwd()
    orders = [
        json.dumps(
            point.order
            | {"folder": folder, "outdir": outdirs and outdirs / key},
            default=str,
        )
        for key, point in points.items()
    ]
    return client.map(
        # Dask tries pickle first, which would send `supervise` by name. A
        # lambda makes it use cloudpickle, which sends the code itself.
        lambda order, workload: supervise(order, workload),
        orders,
        [point.workload for point in points.values()],
        key=[("gemflash-" + sweep, at) for at in range(len(points))],
    )


def _answer(future: Any) -> dict[str, Any]:
    try:
        return dict(future.result())
    except distributed.KilledWorker:
        return {"error": "every worker that tried it died"}
    except CancelledError:
        raise RunError(
            "the scheduler was lost, or cancelled the sweep; finished points "
            "are kept, so run it again to go on"
        ) from None
    except Exception as error:
        return {"error": f"its worker failed: {error!r}"}
