"""Images and documents that a tool returned."""

import base64
import json

import pytest

from corridor.errors import ModelError, UsageError
from corridor.models import File, Prompt, RecordedModel, Reply, ToolCall, ToolResult, User
from corridor.models.estimate import message_tokens
from corridor.providers.local.turns import request_body
from tests.providers.replies import PROTOCOLS, says
from tests.providers.sdk_types import accepted
from tests.providers.server import Answer

PNG = File(b"\x89PNG\xff\xfe", "image/png", "receipt.png")
PDF = File(b"%PDF-1.7", "application/pdf", "bill.pdf")


def encoded(file):
    return base64.b64encode(file.data).decode()


def scanned(*files):
    calls = [ToolCall("scan", {}, "call_1"), ToolCall("lookup", {}, "call_2")]
    results = [ToolResult("call_1", "scan", "", files=files), ToolResult("call_2", "lookup", "paid")]
    return Prompt([User("Check it"), Reply("", calls), *results])


@pytest.mark.parametrize(
    ("protocol", "files_in"),
    [
        ("anthropic", lambda body: body["messages"][2]["content"][0]["content"][1:]),
        ("openai", lambda body: body["input"][3]["output"][1:]),
        ("openai-chat", lambda body: body["messages"][4]["content"][:2]),
        ("google", lambda body: body["contents"][2]["parts"][0]["functionResponse"]["parts"]),
        ("google:gemini-2.5-flash", lambda body: body["contents"][3]["parts"][:2]),
    ],
)
async def test_files_go_where_the_protocol_takes_them(protocol, files_in, server, connect):
    scheme = protocol.partition(":")[0]
    server.say(says(scheme, "ok"))
    await connect(protocol).complete(scanned(PNG, PDF))

    assert accepted(scheme, server.sent)
    image, document = map(json.dumps, files_in(server.sent))
    assert encoded(PNG) in image
    assert encoded(PDF) in document
    assert json.dumps(server.sent).count(encoded(PNG)) == 1


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_other_kinds_of_file_are_put_into_words(protocol, server, connect):
    table, archive = File(b"id,cents", "text/csv; charset=utf-8"), File(b"PK\3\4", "application/zip", "all.zip")
    server.say(says(protocol, "ok"))
    await connect(protocol).complete(scanned(table, archive))

    sent = json.dumps(server.sent)
    assert "id,cents" in sent
    assert "all.zip (application/zip), 4 bytes, cannot be shown" in sent
    assert encoded(archive) not in sent


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_text_that_is_not_utf_8_is_named_and_never_garbled(protocol, server, connect):
    server.say(says(protocol, "ok"))
    await connect(protocol).complete(scanned(File("£5 due".encode("cp1252"), "text/plain", "note.txt")))

    sent = json.dumps(server.sent)
    assert "note.txt (text/plain), 6 bytes, cannot be shown" in sent
    assert "5 due" not in sent


async def test_an_attachment_that_would_be_garbled_is_refused(server, connect):
    note = File("£5 due".encode("cp1252"), "text/plain", "note.txt")
    with pytest.raises(UsageError, match=r"note\.txt is not UTF-8"):
        await connect("anthropic").complete(Prompt([User("Read it", (note,))]))
    assert not server.requests


async def test_a_model_that_refuses_an_image_is_told_of_it_and_is_still_offered_the_next(server, connect):
    refusal = Answer({"error": {"message": "unknown variant `image_url`"}}, status=400)
    server.say(refusal, says("openai-chat", "ok"))
    blind = connect("openai-chat")

    assert (await blind.complete(scanned(PNG))).text == "ok"
    assert "receipt.png (image/png), 6 bytes, cannot be shown" in server.sent["messages"][2]["content"]
    await blind.complete(scanned(PNG))
    assert encoded(PNG) in json.dumps(server.sent)


def test_the_embedded_model_is_told_of_an_image():
    assert "receipt.png (image/png), 6 bytes, cannot be shown" in request_body(scanned(PNG))["messages"][-1]["content"]


def test_the_estimate_grows_with_a_results_files():
    def tokens(*files):
        return message_tokens(ToolResult("call_1", "scan", "", files=files))

    assert tokens(PNG) > tokens() + 1000
    assert tokens(File(b"<< /Type /Page >>" * 10, "application/pdf")) > 9 * tokens(PNG)
    assert tokens(File(b"word " * 30_000, "text/plain")) > 30_000


async def test_a_recording_tells_one_image_from_another(server, connect, tmp_path):
    server.say(says("openai", "ok"))
    await RecordedModel(connect("openai"), tmp_path / "replies.jsonl").complete(scanned(PNG))
    replayed = RecordedModel(connect("openai"), tmp_path / "replies.jsonl", "replay")

    assert (await replayed.complete(scanned(PNG))).text == "ok"
    with pytest.raises(ModelError, match="has no reply"):
        await replayed.complete(scanned(File(b"other", "image/png", "receipt.png")))
