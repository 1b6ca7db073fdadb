"""A file in a result reaches the model as a file."""

from dataclasses import dataclass

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, Concurrent, ControlLoop, Conversation, Run, Sequential, Swarm, flow, tool
from corridor.agent.attaching import as_message
from corridor.models import File, Reply
from corridor.testing import ScriptedModel, use

SCAN = File(b"\x89PNG\r\n\x1a\n" + bytes(range(200)), "image/png", "receipt.png")


class Receipt(BaseModel):
    total: int
    pages: list[File]


@dataclass
class Folder:
    cover: File


@tool.read
async def scan() -> Receipt:
    return Receipt(total=1250, pages=[SCAN])


@flow
async def scanning(run: Run, text: str) -> Receipt:
    return await run.call(scan)


def look(prompt):
    text = " ".join(message.text for message in prompt.messages)
    files = [file for message in prompt.messages if not isinstance(message, Reply) for file in message.files]
    assert files == [SCAN]
    assert "1250" in text
    assert "iVBOR" not in text
    return "seen"


def looking(*first, **options):
    return Agent("looker", model=ScriptedModel([*first, look]), **options)


def intent(*kinds):
    needs = [{"kind": kind, "about": {}} for kind in kinds]
    return {"subgoal": "read", "evidence": needs, "actions": ["read"], "success": [], "approval": False}


FIRST = Agent("first", model=ScriptedModel([use("scan"), use("transfer_to_looker")]), tools=[scan])


@pytest.mark.parametrize(
    "shape",
    [
        looking(use("scan"), tools=[scan]),
        looking(use("scanning", input=""), tools=[scanning]),
        Swarm("swarm", [FIRST, looking()], fallback="first"),
        Sequential("line", [scanning, looking()]),
        Concurrent("all", [scanning], merge=looking()),
        ControlLoop("loop", model=ScriptedModel([intent("scan"), intent(), look]), tools=[scan]),
    ],
    ids=repr,
)
async def test_every_shape_attaches_it(make_app, shape):
    result = await make_app(shape).run(shape, "What does it say?")
    assert result.output == "seen", result.reason


async def test_a_conversation_still_has_it_in_the_next_turn(make_app):
    chat = Conversation("chat", looking(use("scan"), "scanned", tools=[scan]))
    app = make_app(chat)
    await app.run(chat, "Scan it", context={"entity": "ana"})
    assert (await app.run(chat, "What does it say?", context={"entity": "ana"})).output == "seen"


async def test_a_new_image_each_time_is_no_repeat(make_app):
    frames = iter(range(9))

    @tool.read
    async def screen() -> File:
        return File(bytes([next(frames)]), "image/png")

    model = ScriptedModel([*[use("screen")] * 5, lambda prompt: prompt.messages[-1].files[0].data.hex()])
    agent = Agent("watcher", model=model, tools=[screen])
    assert (await make_app(agent).run(agent, "Watch")).output == "04"


@pytest.mark.parametrize("value", [SCAN, [SCAN], {"a": (1, SCAN)}, Folder(SCAN)])
def test_it_is_found_at_any_depth(value):
    message = as_message(value)
    assert message.files == (SCAN,)
    assert "[Attachment 1: receipt.png, image/png]" in message.text


def test_a_text_file_is_text_and_an_excluded_file_is_not_sent():
    class Case(BaseModel):
        notes: File
        passport: File = Field(exclude=True)

    message = as_message(Case(notes=File("Zoë".encode(), "text/plain", "notes.txt"), passport=SCAN))
    assert (message.text, message.files) == ('{"notes":"[notes.txt, text/plain]\\nZoë"}', ())
