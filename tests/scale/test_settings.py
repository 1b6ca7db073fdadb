"""Reaching Temporal: TLS, API keys, and what is said when the settings cannot work."""

import asyncio
import contextlib
import ssl
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from corridor import App, UsageError
from corridor.cli import main
from corridor.cli.temporal import API_KEY, configure
from corridor.runtime.temporal.connection import connect
from corridor.runtime.temporal.settings import Temporal
from tests.scale.desk import FLOWS, where


def certificates(folder):
    """An authority, and one certificate that it signed, for both ends."""
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("ca", "peer")}
    for name, key in keys.items():
        subject, issuer = (x509.Name.from_rfc4514_string(f"CN={common}") for common in (name, "ca"))
        now, day = datetime.now(UTC), timedelta(days=1)
        builder = x509.CertificateBuilder(issuer, subject, key.public_key(), len(name), now - day, now + day)
        builder = builder.add_extension(x509.BasicConstraints(name == "ca", None), True)
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
        pem = serialization.Encoding.PEM
        (folder / f"{name}.pem").write_bytes(builder.sign(keys["ca"], hashes.SHA256()).public_bytes(pem))
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (folder / f"{name}.key").write_bytes(private)
    return {"ca": folder / "ca.pem", "cert": folder / "peer.pem", "key": folder / "peer.key"}


@contextlib.asynccontextmanager
async def behind_tls(port, files):
    """The development server has no TLS, so a proxy that demands a client certificate stands before it."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=files["ca"])
    context.load_cert_chain(files["cert"], files["key"])
    context.set_alpn_protocols(["h2"])
    context.verify_mode = ssl.CERT_REQUIRED
    writers, tasks = [], []

    async def pipe(reader, writer):
        writers.append(writer)
        with contextlib.suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)

    async def carry(from_client, to_client):
        tasks.append(asyncio.current_task())
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pipe(from_client, to_server), pipe(from_server, to_client))

    server = await asyncio.start_server(carry, "127.0.0.1", 0, ssl=context)
    try:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for writer in writers:
            writer.transport.abort()
        await asyncio.gather(*tasks)


async def test_a_worker_connects_over_mutual_tls(temporal, settings, postgres_url, tmp_path):
    files = certificates(tmp_path)
    async with behind_tls(temporal.port, files) as address:
        for lacking in ({}, {"ca": files["ca"]}, {"api_key": "hunter2"}):
            with pytest.raises(UsageError, match=f"cannot be reached {'with' if lacking else 'without'} TLS") as caught:
                await connect(Temporal(address, **lacking))
            assert "hunter2" not in str(caught.value)
        secure = settings(FLOWS, address=address, api_key="hunter2", **files)
        assert (await connect(secure)).api_key == "hunter2"
        async with App(FLOWS, postgres_url, temporal=secure) as app:
            await app.start(where, id="r")
            await app.work(until_idle=True)
            assert (await app.result("r")).status == "done"


def test_options_add_to_the_apps_own_settings_and_the_key_is_never_shown(monkeypatch):
    monkeypatch.setenv(API_KEY, "hunter2\n")
    app = App(FLOWS, temporal=Temporal("127.0.0.1:1", namespace="shop", routes={"refund": "payments"}))
    configure(app, "127.0.0.1:2", None, "slow", ["naps=slow"], None, None, None, None)
    routes = {"refund": "payments", "naps": "slow"}
    assert app.runtime.temporal == Temporal("127.0.0.1:2", "shop", "slow", routes, "hunter2")
    assert "hunter2" not in repr(app.runtime.temporal)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--task-queue payments", "need --temporal"),
        ("--temporal http://user:hunter2@127.0.0.1:7233", "must be HOST:PORT"),
        ("--temporal 127.0.0.1:{closed}", "cannot be reached without TLS"),
        ("{up} --store :memory:", "corridor migrate"),
        ("{up} --temporal-namespace absent", "has no namespace 'absent'"),
        ("{up} --route refund", "takes FLOW=QUEUE"),
        ("{up} --route refund=a --route refund=b", "routed to both"),
        ("{up} --route refnud=payments", "which this app lacks"),
        ("{up} --temporal-cert a.pem", "needs both"),
        ("{up} --temporal-ca absent.pem", "cannot be read"),
        ("{up} --temporal-ca {file}", "not a PEM file"),
        ("{up} --temporal-ca {file} --no-temporal-tls", "TLS is turned off"),
    ],
)
def test_settings_that_cannot_work_get_one_clear_error(
    temporal, postgres, closed_port, monkeypatch, capsys, options, message
):
    monkeypatch.setenv("CORRIDOR_STORE", postgres.url())
    monkeypatch.setattr("tests.scale.desk.app", App(FLOWS))
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    given = [
        word.format(closed=closed_port, file=__file__)
        for word in options.replace("{up}", f"--temporal {temporal.address}").split()
    ]
    with pytest.raises(SystemExit) as exit:
        main(["worker", "tests.scale.desk:app", "--until-idle", *given])
    said = capsys.readouterr().err
    assert (exit.value.code, message in said, "hunter2" in said) == (2, True, False), said


def test_neither_library_loads_until_it_is_used():
    script = "import corridor, sys; corridor.App(); print({'psycopg', 'temporalio'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )
