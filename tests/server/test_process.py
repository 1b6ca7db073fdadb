"""`corridor serve` as a real process, with real signals."""

import asyncio
import contextlib
import os
import signal
import socket
import sys

import httpx2
import pytest

from corridor import App, StoreError
from corridor.cli import main
from tests.conftest import ROOT
from tests.server.conftest import Client
from tests.support import until


@pytest.fixture
def launch(tmp_path):
    environment = os.environ | {"SHOP": str(tmp_path), "CORRIDOR_APP": "tests.server.shop:app"}

    def corridor(*words):
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        return asyncio.create_subprocess_exec(
            sys.executable, "-m", "corridor", *words, cwd=ROOT, env=environment, **pipes
        )

    keys = []

    @contextlib.asynccontextmanager
    async def start(*flags):
        if not keys:
            making = await corridor("keys", "create", "--tenant", "acme", "--role", "admin")
            keys.append((await making.communicate())[0].decode().strip())
        process = await corridor("serve", "tests.server.shop:app", "--port", "0", *flags)
        try:
            line = (await process.stderr.readline()).decode()
            assert line.startswith("Serving on http://127.0.0.1:"), line
            headers = {"Authorization": f"Bearer {keys[0]}"}
            async with Client(base_url=line.split()[-1], headers=headers, timeout=100, trust_env=False) as client:
                yield process, client
        finally:
            if process.returncode is None:
                process.kill()
            await process.communicate()

    return start


async def test_sigterm_ends_streams_refuses_connections_and_lets_runs_finish(launch, tmp_path, ledger):
    async with launch("--drain", "200") as (process, client):
        id = await client.start("held", "a")
        await until((tmp_path / "entered-a").exists)
        async with client.stream("GET", f"/v1/runs/{id}/events") as stream:
            process.terminate()
            await stream.aread()

        async def refused():
            try:
                await client.get("/v1/health")
            except httpx2.TransportError:
                return True

        await until(refused)
        assert (process.returncode, ledger.lines) == (None, [])
        (tmp_path / "go").touch()
        assert await process.wait() == 0
        assert b"Traceback" not in await process.stderr.read()
    assert ledger.lines == ["acme a 1"]


async def test_every_accepted_run_finishes_after_a_short_drain_and_a_kill(launch, tmp_path, ledger):
    async with launch("--drain", "0") as (process, client):
        ids = [await client.start("held", "drained")]
        process.terminate()
        assert await process.wait() == 0
    async with launch() as (process, client):
        request = await client.waiting()
        ids += await asyncio.gather(*(client.start("held", f"n{n}") for n in range(20)))
        ids.append((await client.post(f"/v1/runs/{ids[0]}/fork")).json()["id"])
        assert (await client.post(f"/v1/approvals/{request['id']}/reject")).status_code == 200
        process.kill()
        assert await process.wait() == -signal.SIGKILL
    (tmp_path / "go").touch()
    async with launch() as (process, client):
        await client.reaches(request["run_id"], "gave_up")
        for id in ids[:-1]:
            await client.reaches(id, "done")

        async def fork_has_stopped():
            return (await client.get(f"/v1/runs/{ids[-1]}")).json()["status"] in ("done", "waiting")

        await until(fork_has_stopped)
    assert sorted(ledger.lines) == sorted(f"acme {name} 1" for name in ["drained", *(f"n{n}" for n in range(20))])


def test_what_cannot_be_served_is_one_clear_error(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SHOP", str(tmp_path))
    monkeypatch.delenv("CORRIDOR_WEBHOOK_SECRET", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        cases = {
            "another --host or --port": ["--port", port],
            "WEBHOOK_SECRET": ["--webhook", f"http://127.0.0.1:{port}"],
        }
        for words, flags in cases.items():
            with pytest.raises(SystemExit, match="2"):
                main(["serve", "tests.server.shop:app", *flags])
            [line] = capsys.readouterr().err.splitlines()
            assert words in line


def test_a_server_whose_worker_dies_stops(tmp_path, monkeypatch, capsys):
    async def broken(self):
        raise StoreError("the store has gone")

    monkeypatch.setenv("SHOP", str(tmp_path))
    monkeypatch.setattr(App, "work", broken)
    with pytest.raises(SystemExit, match="4"):
        main(["serve", "tests.server.shop:app", "--port", "0"])
    assert "the store has gone" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the files of another process")
@pytest.mark.parametrize("size", [10, 300_000])
async def test_health_fails_while_the_store_cannot_grow(launch, size):
    import resource

    async with launch() as (process, client):
        assert (await client.get("/v1/health")).status_code == 200
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (900_000, resource.RLIM_INFINITY))
        while (await client.post("/v1/runs", json={"flow": "whoami", "context": {"x": "x" * size}})).is_success:
            pass
        assert (await client.get("/v1/runs")).status_code == 200
        assert [(await client.get("/v1/health")).status_code for _ in range(2)] == [503, 503]
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        assert (await client.get("/v1/health")).status_code == 200
        await client.reaches(await client.start("echo", 1), "done")
