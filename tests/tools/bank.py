"""A provider that pays whatever it is sent, and the least that is needed to call it."""

import asyncio

from corridor import allow, allow_all, deny, flow, tool


def payer(paid, *gates, name="refund", takes=0.0, **options):
    @tool.write(gates=list(gates or [allow_all]), name=name, **options)
    async def refund(invoice: str | None, cents: int = 100) -> str:
        """Refund an invoice."""
        await asyncio.sleep(takes)
        if invoice == "lost":
            raise ConnectionError("the answer was lost")
        paid.append((invoice, cents))
        return f"refund {len(paid)}"

    return refund


def calling(write, name="pay"):
    @flow(name=name, uses=[write])
    async def pay(run, arguments: dict):
        return await run.call(write, **arguments)

    return pay


async def asked(app, result):
    """The one request that a run waits for."""
    [request] = [request for request in await app.approvals(all_tenants=True) if request.run_id == result.id]
    return request


def at_most(paid, total):
    async def daily_total(cents: int):
        spent = sum(amount for _, amount in paid)
        await asyncio.sleep(0)
        return allow() if spent + cents <= total else deny("over the total")

    return daily_total


def told(prompt):
    """A model's last turn: everything that its tools said."""
    return "\n".join(message.text for message in prompt.messages if type(message).__name__ == "ToolResult")
