import pytest

from corridor.errors import ModelError, UsageError
from corridor.models import File, Prompt, RecordedModel, User
from tests.providers.replies import says, thinks_and_calls


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recordings" / "support.jsonl"


async def test_what_was_recorded_is_replayed_without_the_server(server, connect, path):
    prompts = ["same", "same", Prompt([User("odd \ud800\u2028", (File(b"\xff", "image/png"),))])]
    server.say(says("anthropic", "one"), says("anthropic", "two"), thinks_and_calls("anthropic", "lookup", {"n": 1.5}))
    recorder = RecordedModel(connect("anthropic"), path)
    live = [await recorder.complete(prompt) for prompt in prompts]

    player = RecordedModel(connect("anthropic"), path, mode="replay")
    assert [await player.complete(prompt) for prompt in prompts] == live
    pieces = []
    await player.complete("same", stream=pieces.append)
    assert (pieces, len(server.requests)) == (["two"], 3)
    assert "test-key-123" not in path.read_text()


async def test_a_changed_prompt_is_an_error_in_replay_and_is_added_otherwise(server, connect, path, monkeypatch):
    server.say(says("openai", "ok"))
    await RecordedModel(connect("openai"), path).complete("hi")
    changed = Prompt([User("hi")], "Be brief.")
    monkeypatch.setenv("CORRIDOR_RECORDING", "replay")
    with pytest.raises(ModelError, match="no reply from openai:test-model to the prompt that ends 'hi'"):
        await RecordedModel(connect("openai"), path).complete(changed)

    path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().rstrip())  # as an editor might save it
    await RecordedModel(connect("openai"), path, mode="auto").complete(changed)
    player = RecordedModel(connect("openai"), path)
    assert [(await player.complete(prompt)).text for prompt in ("hi", changed)] == ["ok", "ok"]
    assert len(server.requests) == 2


async def test_recording_again_replaces_the_file_once_there_is_a_reply(server, connect, path):
    server.say(says("openai", "stale"), says("openai", "fresh"))
    await RecordedModel(connect("openai"), path).complete("hi")
    recorder = RecordedModel(connect("openai"), path, mode="record")
    assert "stale" in path.read_text()
    await recorder.complete("hi")
    assert "stale" not in path.read_text()
    assert (await RecordedModel(connect("openai"), path).complete("hi")).text == "fresh"


@pytest.mark.parametrize("line", ["<<<<<<< HEAD", "[]", '{"key": "k"}', '{"key": "k", "reply": {"text": 5}}'])
def test_a_damaged_line_is_named(line, tmp_path):
    (tmp_path / "r").write_text(f"\n{line}\n")
    with pytest.raises(UsageError, match="line 2 of"):
        RecordedModel("openai:x", tmp_path / "r")


def test_a_folder_or_an_unknown_mode_is_named(tmp_path):
    with pytest.raises(UsageError, match="cannot read the recording"):
        RecordedModel("openai:x", tmp_path)
    with pytest.raises(UsageError, match="auto, replay or record"):
        RecordedModel("openai:x", tmp_path / "r", mode="once")
