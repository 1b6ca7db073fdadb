"""What a server is told: who a caller is, what a tenant may use, and where news goes."""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, get_args
from urllib.parse import urlsplit

from corridor.errors import UsageError
from corridor.runtime.requests import check_groups
from corridor.server.tables.access import Role
from corridor.values.counts import check_count
from corridor.values.labels import check_label

HOW_TO_MAKE_A_SECRET = "echo whsec_$(openssl rand -base64 24)"


@dataclass(frozen=True, slots=True)
class Principal:
    """Who a request is from. Nothing in the request's URL or body can change it.

    Args:
        name: Goes on the audit trail of what they start, decide and cancel. Approvals count people by it.
        context: The context of every run that they start. With one they are an end user, who is shown only the runs
            that have these fields, and nothing that a check denied.
        vouches: They may add other fields to the context, as your own back end would. An admin always may.
        groups: The groups that they belong to, for a gate that asks for an approver from one.
    """

    tenant: str
    role: Role
    name: str
    _: KW_ONLY
    context: Mapping[str, Any] = field(default_factory=dict)
    vouches: bool = False
    groups: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_label(self.tenant, "tenant")
        check_label(self.name, "principal's name")
        if self.role not in get_args(Role):
            raise UsageError(f"a role is one of {', '.join(get_args(Role))}; got {self.role!r}")
        if not isinstance(self.context, Mapping):
            raise UsageError(f"a principal's context must be a dict; got {type(self.context).__name__}")
        object.__setattr__(self, "groups", check_groups(self.groups))

    def has(self, role: Role) -> bool:
        if self.role == "sender":  # its key is handed to another system, which has no business reading runs
            return role == "sender"
        return role == "viewer" or self.role in (role, "admin")


@dataclass(frozen=True, slots=True, kw_only=True)
class Quota:
    """One tenant's limits. Open runs are those that run or wait; the rest are counted by each server process."""

    body_bytes: int = 2**20
    requests_per_minute: int = 6000
    open_runs: int = 10_000
    streams: int = 200

    def __post_init__(self) -> None:
        for limit in fields(self):
            check_count(getattr(self, limit.name), 1, f"the limit on {limit.name}")


@dataclass(frozen=True, slots=True)
class Webhook:
    """Where to post when a run needs a person or ends: for one tenant, or by default for all."""

    url: str = field(repr=False)
    secret: str = field(repr=False)
    tenant: str | None = None

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and self.url.isprintable()
        except ValueError:
            valid = False
        if not valid:
            raise UsageError("a webhook's URL must be a whole http:// or https:// address")
        if len(signing_keys(self.secret)[0]) < 16:
            raise UsageError(f"a webhook's secret needs 16 bytes or more. To make one: {HOW_TO_MAKE_A_SECRET}")
        if self.tenant is not None:
            check_label(self.tenant, "tenant")


def signing_keys(secret: str) -> list[bytes]:
    """Standard Webhooks writes a secret as `whsec_` and base64, which gives one key.

    Other text has two readings: its own bytes, and the base64 that the standard's libraries take it for. A notice may
    carry several signatures, so it gets one for each.
    """
    if secret.startswith("whsec_"):
        try:
            return [base64.b64decode(secret.removeprefix("whsec_") + "==")]
        except ValueError:
            raise UsageError("a webhook's secret that starts with whsec_ must go on in base64") from None
    keys = [secret.encode(errors="replace")]
    with contextlib.suppress(ValueError):  # the libraries refuse it too
        decoded = base64.b64decode(secret + "==")
        if len(decoded) >= 12:  # as much as 16 characters give; a shorter key could be guessed from its signatures
            keys.append(decoded)
    return keys
