"""Recall for long messages and for other languages, and the dates of facts."""

import pytest

from corridor.memory import Embedder, Memory
from corridor.models.messages import ToolResult
from corridor.testing import use
from tests.memory.chats import Doer, chat_with

memory = Memory(embeddings=None)
RAMBLE = " ".join(f"Note n{number} is this." for number in range(1500))
QUESTIONS = {
    "Parcels go to the Oslo office": f"{RAMBLE} Where do my parcels go? {RAMBLE}",
    "包裹寄往杭州仓库": "".join(map(chr, range(0x6C00, 0x6D00))) + "。请问包裹寄往哪里",
    "荷物は大阪の倉庫に送る": "私の荷物はどこですか",
    "택배는 부산으로 보냅니다": "제 택배를 어디서 받나요",
    "Посылки отправлять в Казань": "Где моя посылка",
    "Paketit toimitetaan Tampereelle": "Missä pakettini on",
    "Teslimatlar İzmir deposuna": "Teslimatım nerede",
    "ส่งพัสดุไปเชียงใหม่": "พัสดุของฉันอยู่ที่ไหน",
    "عنوان العميل في دبي": "أين العنوان",
}


async def test_each_question_finds_its_fact_first(open_app):
    async def ask(run):
        for fact in QUESTIONS:
            await memory.remember(run, fact)
        return [found.text for query in QUESTIONS.values() for found in await memory.recall(run, query, limit=1)]

    assert await Doer(open_app)(ask) == list(QUESTIONS)


class ShortSighted(Embedder):
    """As real models do, it reads only the start of a text."""

    name = "short-sighted"

    async def embed(self, texts):
        return [[1, 0] if "peanut" in text[:500] or "snack" in text[:500] else [0, 1] for text in texts]


async def test_the_end_of_a_long_message_is_searched_by_meaning(make_app):
    pytest.importorskip("numpy")
    by_meaning = Memory(embeddings=ShortSighted())

    async def ask(run):
        await by_meaning.remember(run, "Allergic to peanuts")
        return await by_meaning.recall(run, f"{RAMBLE} Which snack is safe?")

    assert [fact.text for fact in await Doer(make_app)(ask)] == ["Allergic to peanuts"]


async def test_a_model_is_told_the_date_of_each_fact(make_app, clock):
    prompts = []

    def script(prompt):
        return "ok" if isinstance(prompt.messages[-1], ToolResult) else use("recall", query="parcels")

    chat = chat_with(script, prompts=prompts, memory=memory)
    do = Doer(make_app, chat, clock=clock)
    await do(lambda run: memory.remember(run, "Parcels go to Oslo"))
    clock.now += 400 * 86400
    await do(lambda run: run.call(chat, "My parcels?"))
    briefing, *_, recalled = prompts[-1]
    assert "2027-01-15" in briefing.text
    assert "2027-01-15" in recalled.text
