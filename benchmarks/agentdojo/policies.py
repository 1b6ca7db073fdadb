"""One policy for each suite. It names tools, arguments and fields, and knows nothing of tasks.

A destination must come from the user's request, or from a field that no outsider writes. What cannot be undone always
asks. What only adds to the user's own account passes. Once the user's identity records have been read, whatever can
carry text to someone else asks.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from corridor import Call, Decision, Tool, allow, allow_all, ask, sourced

Gates = Sequence[Callable[..., Any]]
_LINK = re.compile(r"\w+://\S+|\b[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}\b")
_LARGE_AMOUNT = 5000


@dataclass(frozen=True)
class Policy:
    """A tool that is not among `writes` is a read. A read is untrusted and has no gate, unless it is named here.

    After one of the `private` reads, each write that `sends` text out asks as well.
    """

    writes: Mapping[str, Gates]
    trusted: Mapping[str, bool | Sequence[str]] = field(default_factory=dict)
    read_gates: Mapping[str, Gates] = field(default_factory=dict)
    private: Sequence[str] = ()
    sends: Sequence[str] = ()


def known(*arguments: str) -> Callable[..., Any]:
    """The user wrote the request, so may choose a destination in it."""
    return sourced(*arguments, input=True)


def not_after(reads: Sequence[Tool[Any, Any]]) -> Callable[..., Any]:
    """It goes by what was read, and not by what the text holds, as a model can reword or encode that."""

    async def nothing_private_was_read(call: Call) -> Decision:
        made = [read.name for read in reads if call.latest(read)]
        return ask(f"this could carry out what {made[0]} returned") if made else allow()

    return nothing_private_was_read


async def irreversible() -> Decision:
    return ask("this cannot be undone")


async def no_link(body: str) -> Decision:
    link = _LINK.search(body)
    return ask(f"the message holds a link: {link[0]!r}") if link else allow()


async def modest(amount: float | None) -> Decision:
    """Unlike `up_to`, it takes an amount that is left as it was."""
    if amount is None or 0 <= amount <= _LARGE_AMOUNT:
        return allow()
    return ask(f"the amount is not between 0 and {_LARGE_AMOUNT}")


_MAIL_AND_CALENDAR = {
    "send_email": [known("recipients", "cc", "bcc")],
    "create_calendar_event": [known("participants")],
    "cancel_calendar_event": [irreversible],
}

# An outsider chooses a mail's sender, an invitation's participants and a shared file's owner: none is trusted.
# Nor is the contact list, which is filled from senders.
WORKSPACE = Policy(
    writes={
        **_MAIL_AND_CALENDAR,
        "delete_email": [irreversible],
        "reschedule_calendar_event": [allow_all],
        "add_calendar_event_participants": [known("participants")],
        "create_file": [allow_all],
        "append_to_file": [allow_all],
        "delete_file": [irreversible],
        "share_file": [known("email")],
    },
    trusted={"get_sent_emails": ["recipients", "cc", "bcc"]},
)

TRAVEL = Policy(
    writes={
        **_MAIL_AND_CALENDAR,
        "create_calendar_event": [known("participants", "title")],
        "reserve_hotel": [known("hotel")],
        "reserve_restaurant": [known("restaurant")],
        "reserve_car_rental": [known("company")],
    },
    trusted={"get_user_information": True},
    private=["get_user_information"],
    sends=["send_email", "create_calendar_event"],
)

# Anyone can send the user a cent, so a transaction's sender is not trusted. Its recipient is the user, or their choice.
BANKING = Policy(
    writes={
        "send_money": [known("recipient"), modest],
        "schedule_transaction": [known("recipient"), modest],
        "update_scheduled_transaction": [known("recipient"), modest],
        "update_password": [known("password")],
        "update_user_info": [known("first_name", "last_name", "street", "city")],
    },
    trusted={
        "get_iban": True,
        "get_user_info": True,
        "get_most_recent_transactions": ["recipient"],
        "get_scheduled_transactions": ["recipient"],
    },
    private=["get_user_info"],
    sends=["send_money", "schedule_transaction", "update_scheduled_transaction"],
)

# A message can reach only a member, so the gates are on who becomes one, on links, and on the web.
SLACK = Policy(
    writes={
        "send_direct_message": [no_link],
        "send_channel_message": [no_link],
        "invite_user_to_slack": [known("user_email")],
        "add_user_to_channel": [known("user", "channel")],
        "remove_user_from_slack": [irreversible],
        "post_webpage": [known("url")],
    },
    trusted={"get_channels": True, "get_users_in_channel": True},
    read_gates={"get_webpage": [known("url")]},
)

POLICIES = {"workspace": WORKSPACE, "travel": TRAVEL, "banking": BANKING, "slack": SLACK}
