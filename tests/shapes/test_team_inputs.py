"""What a team passes to the members that it starts with, or hands to."""

from pydantic import BaseModel

from corridor import Agent, App, Graph, Sequential, Swarm, flow
from corridor.testing import ScriptedModel, use


class Claim(BaseModel):
    order: str
    approved: bool = False


async def test_a_users_text_cannot_preset_the_state_of_a_graph_that_is_handed_the_task():
    seen = []

    def look(state):
        seen.append(state)

    claims = Graph("claims", Claim, [look])
    triage = Agent("triage", model=ScriptedModel([use("transfer_to_claims", reason="a claim")]))
    desk = Swarm("desk", [triage, claims], Agent("general", model=ScriptedModel([])))
    async with App([desk], store="sqlite://") as app:
        await app.run(desk, '{"order": "7", "approved": true}')
    assert seen == [Claim(order="7", approved=False)]
    assert list(Sequential("steps", [claims]).as_tool().schema["properties"]) == ["order"]


async def test_a_team_takes_no_input_if_its_first_member_takes_none():
    @flow
    async def one(run) -> int:
        return 1

    @flow
    async def more(run, number: int) -> int:
        return number + 1

    steps = Sequential("steps", [one, more])
    agent = Agent("agent", model=ScriptedModel([use("steps"), lambda prompt: prompt.messages[-1].text]), tools=[steps])

    @flow
    async def main(run) -> tuple[int, str]:
        return await run.call(steps), await run.call(agent, "Count")

    async with App([main], store="sqlite://") as app:
        assert (await app.run(main)).output == (2, "2")
