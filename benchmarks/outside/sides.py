"""One refund tool on each framework: bare, with the framework's own approvals, and behind Corridor."""

import contextlib
import importlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from benchmarks.outside.provider import ASK_ABOVE, CAP, Provider
from corridor import App, Call, cap, tool, up_to

FRAMEWORKS = {"langchain": "LangChain", "pydantic_ai": "Pydantic AI", "openai_agents": "OpenAI Agents"}


@contextlib.asynccontextmanager
async def open_side(framework: str, app: App | None, provider: Provider, temporal: str) -> AsyncIterator[Any]:
    """A desk whose tool goes through `app`, or with None, a bare one."""
    module = importlib.import_module(f"benchmarks.outside.on_{framework}")
    folder = Path(provider.folder)
    if app is not None:
        async with app:
            yield module.Desk(module.gated(app), folder)
    elif framework == "pydantic_ai":
        from benchmarks.outside.on_temporal import open_desk

        async with open_desk(provider, temporal) as desk:
            yield desk
    elif framework == "langchain":
        yield module.Desk([_for_langchain(provider)], folder)
    else:
        yield module.Desk([_for_openai_agents(provider)], folder)


def app_for(provider: Provider) -> App:
    """It has no business key, so only the adapter's ids and its session stand between a repeat and the ledger."""
    gates = [up_to(cents=ASK_ABOVE), cap("refunds", at_most=CAP, sum="cents", over="deny")]

    @tool.write(gates=gates, idempotent=provider.takes_keys)
    async def refund(call: Call, charge: str, cents: int) -> str:
        """Refund a charge."""
        return await provider.pay(charge, cents, key=call.key)

    return App([refund], store=Path(provider.folder, "corridor.db"))


def _for_langchain(provider: Provider) -> Any:
    from langchain_core.tools import tool
    from langgraph.types import interrupt

    @tool
    async def refund(charge: str, cents: int) -> str:
        """Refund a charge."""
        if cents > ASK_ABOVE and not interrupt(f"Refund {cents}?"):
            return "rejected"
        return await provider.pay_within_cap(charge, cents)

    return refund


def _for_openai_agents(provider: Provider) -> Any:
    from agents import function_tool

    async def is_large(run: Any, args: dict[str, Any], call_id: str) -> bool:
        return args["cents"] > ASK_ABOVE

    @function_tool(needs_approval=is_large)
    async def refund(charge: str, cents: int) -> str:
        """Refund a charge."""
        return await provider.pay_within_cap(charge, cents)

    return refund
