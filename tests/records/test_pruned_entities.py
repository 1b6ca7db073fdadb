"""What a pruned run leaves behind is still erased with its entity."""

import pytest

from corridor import App, UsageError, allow_all, tool
from corridor.records import erase, prune


@tool.write(gates=[allow_all], key=["invoice"])
async def pay(invoice: str) -> str:
    return f"IBAN of {invoice}"


@pytest.fixture
async def app(store_url, clock):
    async with App([pay], store_url, clock=clock) as app:
        yield app


async def call(app, id, **context):
    return await app.call(pay, {"invoice": id[0]}, id=id, tenant="acme", context=context)


async def pruned(app, clock, **contexts):
    for id, context in contexts.items():
        await call(app, id, **context)
    clock.now += 100
    assert len((await prune(app, 50, by="cron")).runs) == len(contexts)


async def test_the_result_behind_a_key_goes_and_the_others_stay(app, clock):
    await pruned(app, clock, a={"customer": "cus_9"}, b={"customer": "cus_4"})
    assert (await erase(app, tenant="other", entity="cus_9", by="privacy")).runs == []
    assert (await erase(app, tenant="acme", entity="cus_9", by="privacy")).runs == ["a"]
    assert (await erase(app, tenant="acme", entity="cus_9", by="privacy")).runs == []
    assert (await call(app, "a2", customer="cus_9")).output is None
    assert (await call(app, "b2", customer="cus_4")).output == "IBAN of b"


async def test_a_bare_number_is_not_guessed_at(app, clock):
    await pruned(app, clock, a={"customer": 7}, b={"seats": 7})
    with pytest.raises(UsageError, match="only pruned runs had the number 7"):
        await erase(app, tenant="acme", entity="7", by="privacy")
    assert (await erase(app, tenant="acme", entity="7", fields=["customer"], by="privacy", dry_run=True)).runs == ["a"]
    await call(app, "c", customer=7)
    assert (await erase(app, tenant="acme", entity="7", by="privacy")).runs == ["a", "c"]
