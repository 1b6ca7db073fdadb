"""B8: awkward values come back the same from every store, in another process's replay too."""

import enum
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal

from corridor import App, flow


class Plan(enum.Enum):
    PRO = "pro"


@dataclass
class Awkward:
    text: str = "nul \0, quote ', percent %s, backslash \\x00, emoji \U0001f9fe, half of one \ud83e"
    amount: Decimal = Decimal("10.50")
    when: datetime = datetime(2026, 1, 2, 3, 4, 5, 6, tzinfo=UTC)
    id: uuid.UUID = field(default_factory=lambda: uuid.UUID(int=7))
    plan: Plan = Plan.PRO
    data: bytes = bytes(range(256))
    large: int = 2**80


@flow
async def echo(run, value: Awkward) -> Awkward:
    kept = await run.step(value.text, lambda: value, returns=Awkward)
    assert await run.ask(value.text) == value.text
    return kept


@flow
async def fails(run, text: str) -> None:
    raise RuntimeError(text)


async def test_the_same_value_comes_back(store_url):
    value, who = Awkward(), {"tenant": "o'brien é %s ?"}
    async with App([echo], store_url) as app:
        await app.run(echo, value, id="r \\ $1", context={"note": value.text}, **who)
    async with App([echo, fails], store_url) as app:
        [request] = await app.approvals(**who)
        assert request.reason == value.text
        await app.answer(request.id, value.text, by="é", **who)
        result = await app.resume(request.run_id, **who)
        assert (result.output, str(result.output.amount)) == (value, "10.50")
        assert (await app.verify(result.id, **who)).ok
        failed = await app.run(fails, value.text, tenant="default")
        assert value.text in (await app.result(failed.id)).reason
