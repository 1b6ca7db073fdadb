"""Pydantic does not validate a default, so `seconds: float = 60` holds an int."""

import pytest
from pydantic import BaseModel

from corridor import App, InvalidValue, flow


class Patience(BaseModel):
    seconds: float = 60
    pauses: list[float] = [1, 2.5]


@flow
async def show(run, patience: Patience) -> str:
    return repr(patience)


async def test_a_whole_number_as_a_floats_default_reaches_the_flow_as_a_float():
    async with App([show], store="sqlite://") as app:
        assert (await app.run(show, Patience())).output == "Patience(seconds=60.0, pauses=[1.0, 2.5])"


async def test_one_that_a_float_cannot_hold_is_refused():
    async with App([show], store="sqlite://") as app:
        with pytest.raises(InvalidValue, match="seconds"):
            await app.run(show, Patience.model_construct(seconds=2**53 + 1))
