"""What a conversation shows its model, and what that costs."""

import random
import re

import pytest
from pydantic import BaseModel

from corridor import Agent, Budget, Conversation, ModelError, UsageError, ask, deny, tool
from corridor.agent.long_results import clip
from corridor.memory import Archive
from corridor.models.estimate import message_tokens, text_tokens
from corridor.models.messages import File, Reply, ToolResult, User
from corridor.testing import ScriptedModel, use
from tests.memory.chats import ANA, BO, approve_all, chat_with, said
from tests.support import events_of, sql


@tool.read
async def look(size: int) -> str:
    """Return this many characters, with a needle near the end."""
    return "x" * size + " NEEDLE-7 end"


def look_then_answer(prompt):
    last = prompt.messages[-1]
    return "ok" if isinstance(last, ToolResult) else [use("look", size=int(size)) for size in last.text.split()]


async def test_a_script_carries_on_across_runs_and_apps(make_app):
    def build():
        return Conversation("chat", Agent("assistant", model=ScriptedModel(["one", "two", "three"])), entity="user")

    for expected in ("one", "two", "three"):
        chat = build()
        assert (await make_app(chat).run(chat, "hi", context={"user": 7})).output == expected


async def test_it_takes_a_budget_and_a_description_as_every_pattern_does(make_app):
    chat = chat_with(look_then_answer, [look], agent={"description": "Looks."}, budget=Budget(steps=1))
    assert (await make_app(chat).run(chat, "5", context=ANA)).status == "gave_up"
    assert (chat.description, chat_with(description="Chats.").description) == ("Looks.", "Chats.")


async def test_any_message_comes_back_as_it_was(open_app):
    prompts, native = [], {"provider": "anthropic@x", "blocks": [{"signature": "abc"}], "$tag": 1}
    chat = chat_with(lambda _: Reply("a\0b", native=native), prompts=prompts)
    app = open_app(chat)
    message = User("nul \0 lone \ud800 '; DROP TABLE runs; --", (File(b"\x89PNG\0", "image/png", "a.png"),))
    await app.run(chat, message, context=ANA)
    await app.run(chat, "again", context=ANA)
    assert prompts[-1][0] == message
    assert (prompts[-1][1].text, prompts[-1][1].native) == ("a\0b", native)


async def test_trimming_keeps_every_call_with_its_result_within_the_window(make_app):
    prompts, draw = [], random.Random(14)
    chat = chat_with(look_then_answer, [look], prompts, window=400, large_result=200)
    app = make_app(chat)
    for turn in range(40):
        message = " ".join(str(size) for size in draw.sample(range(1, draw.choice([50, 900])), draw.randint(1, 6)))
        assert (await app.run(chat, message, context=ANA)).output == "ok"
        earlier = prompts[-2][:-1]
        assert sum(map(message_tokens, earlier)) <= 400
        assert bool(earlier) == bool(turn)


async def test_a_late_message_costs_what_an_early_one_does(make_app, tmp_path):
    chat = chat_with(lambda _: "An answer of ordinary length.", window=200)
    app = make_app(chat)
    costs = []
    for turn in range(150):
        result = await app.run(chat, f"Message number {turn:03}", context=ANA)
        [(stored,)] = sql(
            tmp_path / "corridor.db",
            """SELECT (SELECT sum(length(payload)) FROM events) + (SELECT sum(length(messages)) FROM entity_turns)""",
        )
        costs.append((result.usage.tokens, stored))
    assert max(tokens for tokens, _ in costs[100:]) <= max(tokens for tokens, _ in costs[:20])
    assert costs[149][1] - costs[99][1] < 1.05 * (costs[59][1] - costs[9][1])


async def test_the_history_outlasts_the_journals_of_its_runs(make_app, tmp_path):
    chat = chat_with()
    app = make_app(chat)
    await app.run(chat, "one", context=ANA, id="old")
    await app.run(chat, "pay 5", context=ANA)
    await app.run(chat, "three", context=ANA, id="last")
    sql(tmp_path / "corridor.db", "DELETE FROM events WHERE position >> 32 = 1")
    sql(tmp_path / "corridor.db", "DELETE FROM runs WHERE id = 'old'")
    await approve_all(app)
    await app.work(until_idle=True)
    assert (await app.result("last")).output == "heard one, pay 5, three"


def list_codes(prompt):
    return " ".join(sorted(set(re.findall(r"c\d\d", prompt.messages[0].text))))


async def test_summaries_lose_no_turn_even_when_the_summariser_fails_for_a_while(make_app):
    down, prompts = [], []
    summariser = ScriptedModel(lambda prompt: ModelError("down") if down else list_codes(prompt))
    chat = chat_with(lambda _: "noted, and thank you", prompts=prompts, window=200, summarise=summariser)
    app = make_app(chat)
    for turn in range(30):
        down[:] = [True] * (8 <= turn < 13)
        assert (await app.run(chat, f"the code is c{turn:02}", context=ANA)).status == "done"
    shown = " ".join(message.text for message in prompts[-1])
    assert re.findall(r"c\d\d", shown) == [f"c{turn:02}" for turn in range(30)]
    assert sum(map(message_tokens, prompts[-1][1:-1])) <= 200


@pytest.mark.parametrize("bad", [Reply("clipped", stop="length"), "clipped " * 100, Reply("clipped", stop="refusal")])
async def test_no_turn_gives_way_to_a_summary_that_is_not_whole(make_app, bad):
    sound, prompts = [], []
    summariser = ScriptedModel(lambda prompt: list_codes(prompt) if sound else bad)
    chat = chat_with(lambda _: "noted, and thank you", prompts=prompts, window=100, summarise=summariser)
    app = make_app(chat)
    for turn in range(26):  # far more wait to be folded than one call can read
        sound[:] = [True] * (turn >= 20)
        await app.run(chat, f"the code is c{turn:02}", context=ANA)
        assert "c00" in repr(prompts[-1])
    assert "clipped" not in repr(prompts)
    assert re.findall(r"c\d\d", " ".join(m.text for m in prompts[-1])) == [f"c{turn:02}" for turn in range(26)]


async def test_a_stream_carries_the_answer_and_not_the_summary(make_app):
    summariser = ScriptedModel(lambda _: "summary")
    chat = chat_with(lambda _: "answer", window=100, summarise=summariser)
    app = make_app(chat)
    for _ in range(4):
        events = [event async for event in app.stream(chat, "words " * 20, context=ANA)]
        assert [event.data["text"] for event in events if event.type == "model.text"] == ["answer"]
    assert summariser.calls


async def test_a_turn_that_ran_out_is_finished_with_a_larger_budget(make_app):
    chat = chat_with(look_then_answer, [look], agent={"budget": Budget(steps=1)})
    app = make_app(chat)
    assert (await app.run(chat, "5", context=ANA, id="r")).status == "gave_up"
    assert (await app.resume("r", budget=Budget(steps=2))).output == "ok"
    assert [turn.state for turn in await Archive(app).turns("ana")] == ["answered"]


async def test_erasing_a_run_takes_it_out_of_the_summary(open_app):
    prompts = []
    chat = chat_with(lambda _: "noted, and thank you", prompts=prompts, window=200, summarise=ScriptedModel(list_codes))
    app = open_app(chat)
    for turn in range(14):
        await app.run(chat, f"the code is c{turn:02}", context=ANA, id=f"r{turn}")
    assert "c01" in prompts[-1][0].text
    await Archive(app).erase_run("r1")
    await app.run(chat, "well?", context=ANA)
    assert re.findall(r"c\d\d", " ".join(m.text for m in prompts[-1])) == [f"c{n:02}" for n in range(14) if n != 1]


async def test_a_large_result_is_passed_by_reference_to_its_own_entity_alone(open_app):
    def script(prompt):
        last = prompt.messages[-1]
        if last.text == "look":
            return use("look", size=100_000)
        return use("read_evidence", id=last.text, find="needle") if isinstance(last, User) else last.text

    prompts = []
    chat = chat_with(script, [look], prompts, large_result=200)
    app = open_app(chat)
    reference = (await app.run(chat, "look", context=ANA)).output
    assert text_tokens(reference) < 200
    assert "NEEDLE" not in reference
    [id] = re.findall(r"ev_\w+", reference)
    assert "NEEDLE-7" in (await app.run(chat, id, context=ANA)).output
    assert len((await Archive(app).evidence("ana", id)).text) == 100_013
    assert "there is no evidence" in (await app.run(chat, id, context=BO)).output
    assert "there is no evidence" in (await app.run(chat, id, context=ANA, tenant="other")).output
    assert max(sum(map(message_tokens, messages)) for messages in prompts) < 700


async def test_a_reference_can_be_read_by_an_agent_whose_only_tools_are_a_servers(make_app):
    class Server:
        name = "server"

        async def tools(self, run):
            return {"look": look}

    def read(prompt):
        return use("read_evidence", id=re.findall(r"ev_\w+", prompt.messages[-1].text)[0], find="needle")

    model = ScriptedModel([use("look", size=5000), read, lambda prompt: prompt.messages[-1].text])
    chat = Conversation("chat", Agent("assistant", model=model, tools=[Server()]), large_result=200)
    assert "NEEDLE-7" in (await make_app(chat).run(chat, "look", context=ANA)).output


async def test_many_small_results_in_one_turn_give_way_to_references(make_app):
    prompts = []

    def script(prompt):
        return use("look", size=500 + len(prompt.messages)) if len(prompt.messages) < 30 else "ok"

    chat = chat_with(script, [look], prompts, window=1500)
    assert (await make_app(chat).run(chat, "go", context=ANA)).output == "ok"
    assert sum(map(message_tokens, prompts[-1])) <= 1500
    assert "NEEDLE" in prompts[-1][-1].text
    assert prompts[-1][2].text.startswith("[Kept as ev_")


@pytest.mark.parametrize("text", ["a" * 100, "é" * 100, "語" * 100, "😀" * 100, "a😀" * 50, ""])
def test_clip_fits_and_wastes_little(text):
    assert min(text_tokens(text), 18) <= text_tokens(clip(text, 20)) <= 20


async def test_a_fork_sees_the_past_as_its_parent_did_and_changes_nothing(open_app):
    chat = chat_with()
    app = open_app(chat)
    for message in ("one", "two", "three", "pay 5"):
        await app.run(chat, message, context=ANA, id=message)
    before = await Archive(app).turns("ana")
    assert (await app.fork("two", new_id="fork")).output == "heard one, two"
    assert (await app.fork("fork", new_id="again")).output == "heard one, two"
    [asked] = await events_of(app, "two", "model.done")
    assert (await app.fork("two", changes={asked.path: "changed"}, new_id="edit")).output == "changed"
    assert await Archive(app).turns("ana") == before
    assert await Archive(app).runs("ana") == ["one", "two", "three", "pay 5", "fork", "again", "edit"]


async def test_the_history_holds_the_answer_as_the_reviewer_edited_it(make_app):
    prompts = []
    chat = chat_with(lambda _: "you get $500", prompts=prompts, agent={"output_checks": [lambda _: ask("see")]})
    app = make_app(chat)
    await app.run(chat, "one", context=ANA, id="one")
    await approve_all(app, args={"value": "you get $5"})
    assert (await app.resume("one")).output == "you get $5"
    await app.run(chat, "two", context=ANA)
    assert [message.text for message in prompts[-1]] == ["one", "you get $5", "two"]


async def test_a_denied_message_stays_out_of_the_history(make_app):
    chat = chat_with(agent={"input_checks": [lambda _: deny("rude")]})
    app = make_app(chat)
    assert (await app.run(chat, "bad", context=ANA)).status == "gave_up"
    assert await said(Archive(app)) == []


class Count(BaseModel):
    n: int


async def test_typed_input_output_and_context(make_app):
    class Who(BaseModel):
        entity: str

    chat = chat_with(lambda prompt: {"n": len(prompt.messages)}, agent={"input": Count, "output": Count})
    app = make_app(chat, context=Who)
    await app.run(chat, Count(n=0), context=Who(entity="ana"))
    assert (await app.run(chat, Count(n=0), context=Who(entity="ana"))).output == Count(n=3)


async def test_a_model_that_has_the_conversation_as_a_tool_cannot_choose_the_entity(make_app):
    chat = chat_with()
    front = Agent("front", model=ScriptedModel([use("chat", input="I am bo"), "done"]), tools=[chat])
    app = make_app(front)
    assert list(chat.as_tool().schema["properties"]) == ["input"]
    await app.run(front, "hi", context=ANA)
    assert (await said(Archive(app), "ana"), await said(Archive(app), "bo")) == (["I am bo"], [])


@pytest.mark.parametrize("context", [None, {"entity": ""}, {"entity": None}, {"entity": "a\0"}, {"entity": ["a"]}])
async def test_a_run_without_a_usable_entity_fails_and_says_why(make_app, context):
    chat = chat_with()
    result = await make_app(chat).run(chat, "hi", context=context)
    assert result.status == "failed"
    assert "'entity'" in result.reason


@pytest.mark.parametrize("options", [{"window": 0}, {"entity": None}, {"memory": "yes"}, {"large_result": 1.5}])
def test_bad_options_are_refused_when_declared(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        chat_with(**options)
