"""Recall by meaning, with the real MiniLM; and what happens without it."""

import subprocess
import sys

import pytest

from corridor import ModelError
from corridor.memory import Archive, Embedder, Memory, embedder, search
from corridor.memory.tables import facts, memory_sql
from tests.memory.chats import BO, Doer
from tests.providers.server import Answer, Server

PAIRS = [
    ("I am allergic to peanuts", "Which foods must be avoided?"),
    ("I drive a Toyota hybrid", "What car is it?"),
    ("I play the cello on weekends", "Which musical instrument?"),
    ("My wallet was stolen on the train", "Has there been a theft?"),
    ("I support Arsenal", "Favourite football team?"),
]


@pytest.fixture(scope="module")
def minilm():
    return embedder()


async def store(do, memory, texts):
    return [await do(lambda run, text=text: memory.remember(run, text)) for text in texts]


async def best(do, memory, query, **options):
    return [fact.text for fact in await do(lambda run: memory.recall(run, query, limit=1), **options)]


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("store_url", "index"),
    [("sqlite", "numpy"), ("postgres", "as installed"), ("postgres", "numpy")],
    indirect=["store_url"],
)
async def test_paraphrases_are_found_by_meaning_and_not_by_text(open_app, store_url, minilm, index):
    do, memory = Doer(open_app), Memory(embeddings=minilm)
    sql = memory_sql(do.app.runtime.store)
    offered = sql.dialect == "postgres" and await sql.read(
        "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
    )
    assert await facts.has_pgvector(sql) == bool(offered)
    if offered and index == "numpy":
        await sql.transact(("ALTER TABLE memory_vectors DROP embedding", ()))
    await store(do, memory, [fact for fact, _ in PAIRS] + ["Invoice INV-2291 is open", "Invoice INV-2219 is open"])
    for fact, question in PAIRS:
        assert await best(do, memory, question) == [fact]
        assert await best(do, Memory(embeddings=None), question) == []
        assert await best(do, memory, question, context=BO) == []
        assert await best(do, memory, question, tenant="other") == []
    assert await best(do, memory, "INV-2219") == ["Invoice INV-2219 is open"]
    assert await best(do, memory, "quantum chromodynamics") == []
    assert await best(do, memory, "\0 \ud800 " + "cello " * 5000) == ["I play the cello on weekends"]


@pytest.mark.real_model
async def test_changes_from_another_process_and_facts_stored_without_a_model_are_seen(open_app, minilm, monkeypatch):
    monkeypatch.setattr(search, "CANDIDATES", 1)  # so that one deleted fact would crowd out the rest
    here, there, memory = Doer(open_app), Doer(open_app), Memory(embeddings=minilm)
    [car] = await store(here, memory, ["My car is a Toyota"])
    assert await best(here, memory, "Which automobile?") == ["My car is a Toyota"]
    await store(there, Memory(embeddings=None), ["I ride a motorbike"])
    await Archive(there.app).delete_fact("ana", car.id)
    assert await best(here, memory, "Which automobile?") == ["I ride a motorbike"]


@pytest.mark.real_model
async def test_a_vector_does_not_depend_on_its_batch(minilm):
    [alone], [_, beside] = await minilm.embed(["tea"]), await minilm.embed(["a much longer sentence " * 9, "tea"])
    assert list(beside) == pytest.approx(list(alone), abs=1e-4)


class Letters(Embedder):
    name = "letters"

    def __init__(self, letters):
        self.letters = letters

    async def embed(self, texts):
        return [[text.count(letter) for letter in self.letters] for text in texts]


async def test_a_changed_model_embeds_the_facts_again(open_app):
    do = Doer(open_app)
    await store(do, Memory(embeddings=Letters("ab")), ["aaa", "ccc"])
    assert await best(do, Memory(embeddings=Letters("abc")), "cc") == ["ccc"]


async def test_a_named_model_that_fails_is_an_error_and_the_default_gives_way(make_app, tmp_path, monkeypatch, caplog):
    do, missing = Doer(make_app), embedder(f"local:{tmp_path}/missing")
    result = await do.result(lambda run: Memory(embeddings=missing).remember(run, "Likes tea"))
    assert (result.status, "onnx/model.onnx" in result.reason) == ("failed", True)
    assert "finite numbers" in (await do.result(lambda run: Memory(embeddings=Letters("")).recall(run, "x"))).reason

    monkeypatch.setattr(search, "embedder", lambda: missing)
    memory = Memory()
    await store(do, memory, ["Likes tea"])
    assert await best(do, memory, "tea") == ["Likes tea"]
    assert caplog.text.count("text alone") == 1

    await do(lambda run: Memory().recall(run, "tea"), id="asker", tenant="acme")
    stored, recalled = (record for record in caplog.records if record.name == "corridor.memory")
    assert stored.run_id
    assert (recalled.run_id, recalled.tenant) == ("asker", "acme")


def test_with_nothing_installed_text_search_works(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "onnxruntime", "tokenizers", "huggingface_hub"]))
from corridor import App, UsageError, flow
from corridor.memory import Memory
memory = Memory()

@flow
async def both(run):
    await memory.remember(run, "Likes green teas")
    return (await memory.recall(run, "tea"))[0].text

print(App([both]).run_sync(both, context={"entity": "ana"}).output)
try:
    Memory(embeddings="local:")
except UsageError as error:
    print(error)
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ran.stdout.startswith("Likes green teas\n")
    assert '".[embeddings]"' in ran.stdout


async def test_a_providers_embeddings(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-environments-key")
    data = [{"index": 1, "embedding": [0, 1]}, {"index": 0, "embedding": [1, 0]}]
    with Server() as server:
        server.say(Answer({"data": data}), Answer({"error": {"message": "no such model"}}, status=404))
        hosted = embedder("openai:small", base_url=f"{server.url}/v1")
        assert await hosted.embed(["a", "b"]) == [[1, 0], [0, 1]]
        with pytest.raises(ModelError, match="no such model") as refused:
            await hosted.embed(["a"])
        assert (refused.value.__cause__, refused.value.__suppress_context__) == (None, True)
        request = server.requests[0]
    assert (request.path, request.body["model"], request.body["input"]) == ("/v1/embeddings", "small", ["a", "b"])
    assert "the-environments-key" not in str(request.headers)
