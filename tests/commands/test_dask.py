"""Work on a real Dask scheduler with two worker processes, all on loopback."""

import socket
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import psutil
import pytest
from distributed import Client, LocalCluster

from reportgen import pipeline
from tests.commands.outputs import numbers
from tests.tables import table

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def on(address):
    return "--set", f"compute.dask_scheduler={address}"


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_one_audit_gives_the_numbers_of_a_local_run(cli, config, client):
    path, before = config(tuning={"calls": 9}), tasks_done(client)
    ran = cli("run", path, "--out", "cluster", "--quiet", *on(client.scheduler.address))
    assert (ran.code, ran.err) == (0, "")
    assert tasks_done(client) >= before + 3
    cli("run", path, "--out", "local")
    assert numbers("cluster") == numbers("local")


def test_a_batch_gives_the_numbers_of_a_local_run(cli, config, client):
    paths, before = [config("a/one.yaml"), config("b/two.yaml", table("regression"))], tasks_done(client)
    assert cli("run", *paths, "--out", "cluster", *on(client.scheduler.address)).code == 0
    assert tasks_done(client) == before + 2
    cli("run", *paths, "--out", "local")
    for name in ("one", "two"):
        assert numbers(f"cluster/{name}") == numbers(f"local/{name}")


def test_a_worker_killed_midway_loses_nothing(cli, config, client):
    def busy_process(dask_worker):
        return psutil.Process().pid if dask_worker.state.executing_count else None

    def kill_a_busy_worker():
        for _ in range(3000):
            if busy := [pid for pid in client.run(busy_process).values() if pid]:
                psutil.Process(busy[0]).kill()
                return True
            sleep(0.02)
        return False

    path = config(tuning={"calls": 15})
    with ThreadPoolExecutor(1) as beside:
        killed = beside.submit(kill_a_busy_worker)
        assert cli("run", path, "--out", "cluster", *on(client.scheduler.address)).code == 0
    assert killed.result()
    cli("run", path, "--out", "local")
    assert numbers("cluster") == numbers("local")


@pytest.mark.parametrize("configs", [1, 2])
def test_an_unreachable_scheduler_is_a_clear_error(cli, config, monkeypatch, configs):
    monkeypatch.setattr("reportgen.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        ran = cli("run", *[config()] * configs, "--quiet", *on(address))
    assert (ran.code, len(ran.err.splitlines())) == (2, configs)
    assert f"No Dask scheduler answered at {address}" in ran.err


@pytest.mark.parametrize(("lost", "told"), [("workers", "has had no workers for"), ("scheduler", "The Dask scheduler")])
def test_a_cluster_that_is_lost_midway_is_an_error_and_no_hang(cli, config, monkeypatch, lost, told):
    monkeypatch.setattr("reportgen.cluster.NO_WORKERS_SECONDS", 1)
    prepare = pipeline.prepare
    with LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as cluster:

        def prepare_and_lose(*arguments, **options):
            cluster.scale(0) if lost == "workers" else cluster.close()
            while cluster.scheduler.workers:
                sleep(0.02)
            return prepare(*arguments, **options)

        monkeypatch.setattr(pipeline, "prepare", prepare_and_lose)
        ran = cli("run", config(), "--quiet", *on(cluster.scheduler_address))
    assert ran.code == 2
    assert told in ran.err
