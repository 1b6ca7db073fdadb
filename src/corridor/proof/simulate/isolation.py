"""What a simulation changes for the whole process while it runs: the network, the wall clock, randomness and logs."""

from __future__ import annotations

import contextlib
import logging
import random
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from corridor.errors import UsageError

_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname")


class Network:
    """An audit hook, which refuses connections. Python cannot remove a hook, so there is one, and it can be idle."""

    def __init__(self) -> None:
        self._installed = False
        self._allowed: set[str] | None = None
        self.refused: dict[str, None] = {}

    @contextlib.contextmanager
    def closed(self, allow: bool | Sequence[str]) -> Iterator[None]:
        if not self._installed:
            sys.addaudithook(self._hear)
            self._installed = True
        self.refused = {}
        self._allowed = None if allow is True else {name for host in allow or () for name in _names_of(host)}
        try:
            yield
        finally:
            self._allowed = None

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._allowed is None or not (event in _SENDS or event in _LOOKUPS):
            return
        address = arguments[1] if event in _SENDS else arguments[0]
        host = address[0] if isinstance(address, tuple) else address
        host = host.decode(errors="replace") if isinstance(host, bytes) else host
        if host is not None and host not in self._allowed:
            self.refused[str(host)] = None
            raise ConnectionRefusedError(f"a simulation refuses connections, and this one was to {host}")


def _names_of(host: str) -> list[str]:
    if host.startswith("/"):  # a Unix socket
        return [host]
    try:
        return [host, *(str(found[4][0]) for found in socket.getaddrinfo(host, None))]
    except (OSError, UnicodeError) as error:
        raise UsageError(f"the allowed host {host!r} cannot be found ({error}): give a name with no port") from None


# Both stand for things of which a process has only one.
_network = Network()
_one_at_a_time = threading.Lock()


@contextlib.contextmanager
def isolated(start: float, allow: bool | Sequence[str]) -> Iterator[tuple[Network, Callable[[float], None]]]:
    """Gives the network's guard, and a function that sets the wall clock to some seconds after `start`."""
    import time_machine

    log = logging.getLogger("corridor")
    with _one_at_a_time, _network.closed(allow), time_machine.travel(start, tick=False) as clock:
        was_disabled, state = log.disabled, random.getstate()
        log.disabled = True  # its warnings would be about faults that were put there on purpose
        try:
            yield _network, lambda seconds: clock.move_to(start + seconds)
        finally:
            log.disabled = was_disabled
            random.setstate(state)
