"""A saga that reserves, tells the customer, charges and waits for the warehouse. The refund of `stuck` fails."""

from corridor import App, Saga, ToolError, allow_all, flow, tool

SECRET = "acct_internal_77"


@tool.write(gates=[allow_all], key=["order"])
async def release(order: str) -> None: ...


@tool.write(gates=[allow_all], key=["order"])
async def refund(order: str) -> None:
    if order == "stuck":
        raise ToolError(f"{SECRET} is frozen")


@tool.write(gates=[allow_all], key=["order"], undo=release)
async def reserve(order: str) -> None: ...


@tool.write(gates=[allow_all])
async def email(order: str) -> None: ...


@tool.write(gates=[allow_all], key=["order"], undo=refund)
async def charge(order: str) -> None: ...


@flow(uses=[reserve, email, charge])
async def fulfil(run, order: str) -> int:
    for write in (reserve, email, charge):
        await run.call(write, order)
    parcels = await run.receive("packed", order, returns=int, timeout=86_400)
    if not parcels:
        raise ValueError(f"{SECRET} has no stock")
    return parcels


order = Saga("order", fulfil)
app = App([order])
