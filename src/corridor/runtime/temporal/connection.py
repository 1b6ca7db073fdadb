"""Connecting to Temporal."""

from __future__ import annotations

from pathlib import Path

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from corridor.errors import UsageError
from corridor.runtime.temporal.settings import Temporal


async def connect(settings: Temporal) -> Client:
    """Fails at once, with the cause. Once connected, the client reconnects by itself."""
    tls = _tls(settings)
    try:
        client = await Client.connect(settings.address, namespace=settings.namespace, api_key=settings.api_key, tls=tls)
        await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=settings.namespace))
    except (RuntimeError, ValueError, RPCError) as error:
        if isinstance(error, RPCError) and error.status == RPCStatusCode.NOT_FOUND:
            advice = f"has no namespace {settings.namespace!r}: create it, or name another"
        else:
            advice = f"cannot be reached {'with' if tls else 'without'} TLS: check that it is up, and the credentials"
        cause = " ".join(str(error).split())
        if settings.api_key:
            cause = cause.replace(settings.api_key, "***")
        raise UsageError(f"Temporal at {settings.address} {advice} ({cause[:400]})") from None
    return client


def _tls(settings: Temporal) -> TLSConfig | bool:
    if settings.ca or settings.cert:
        ca, cert, key = map(_pem, (settings.ca, settings.cert, settings.key))
        return TLSConfig(server_root_ca_cert=ca, client_cert=cert, client_private_key=key)
    return settings.api_key is not None if settings.tls is None else settings.tls


def _pem(path: str | Path | None) -> bytes | None:
    if path is None:
        return None
    if "-----BEGIN" in str(path):
        raise UsageError("give the path of a PEM file for Temporal's TLS, not its content")
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise UsageError(f"{path}, for Temporal's TLS, cannot be read ({error.strerror})") from None
    if b"-----BEGIN" not in content:
        raise UsageError(f"{path}, for Temporal's TLS, is not a PEM file: it has no -----BEGIN line")
    return content.removeprefix(b"\xef\xbb\xbf")
