import subprocess
import sys

import pytest

from corridor.errors import ModelError, UsageError
from corridor.models import Price, Tokens, model
from corridor.providers.anthropic import AnthropicModel
from corridor.providers.endpoint import NO_KEY, locate
from corridor.providers.hosted import Settings
from corridor.providers.openai_chat import ChatModel, OllamaModel
from tests.providers.replies import PROTOCOLS, chat, failure, says

VARIABLES = {
    "openai-chat": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "google": ("GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
}


def test_building_a_model_imports_no_sdk_and_needs_no_key():
    code = """
import sys
from corridor.models import model
for scheme in ("openai", "openai-chat", "anthropic", "google", "ollama", "local"):
    model(f"{scheme}:x")
print(*sys.modules.keys() & {"openai", "anthropic", "google.genai", "httpx2", "genai_prices", "xllamacpp"})
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_model_passes_through_and_keeps_its_spec_as_its_name():
    built = model("ollama:qwen3:8b")
    assert model(built) is built
    assert built.name == "ollama:qwen3:8b"
    assert model("local:").name == "local:"


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("gpt-4o", {}, "Did you mean 'openai:gpt-4o'"),
        ("antropic:claude-x", {}, "Did you mean 'anthropic:claude-x'"),
        ("gemini:gemini-x", {}, "Did you mean 'google:gemini-x'"),
        ("groq:llama", {}, "openai-chat: with a base_url"),
        ("", {}, "unknown model spec"),
        ("openai:", {}, "names no model"),
        (None, {}, "not NoneType"),
        ("openai:x", {"base_url": "localhost:8000"}, "base_url must be a URL"),
        ("openai:x", {"base_url": "http://localhost:port"}, "base_url must be a URL"),
        ("openai:x", {"retries": -1}, "retries must be"),
        ("openai:x", {"concurrency": 0}, "concurrency must be"),
        ("openai:x", {"timeout": float("nan")}, "timeout must be"),
        ("openai:x", {"price": 3}, "price must be"),
        ("openai:x", {"options": {"a": object()}}, "plain JSON"),
        ("openai:x", {"client": object()}, "openai.AsyncOpenAI"),
        ("openai:x", {"fallback": ["nope"]}, "unknown model spec 'nope'"),
        ("local:", {"base_url": "http://localhost"}, "base_url applies to a hosted model"),
    ],
)
def test_a_mistake_is_named_when_the_model_is_built(spec, settings, message):
    with pytest.raises(UsageError, match=message):
        model(spec, **settings)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_missing_key_is_named_at_the_first_call(protocol, monkeypatch):
    monkeypatch.setattr("httpx2.AsyncClient.send", None)  # nothing may be sent, even if the check breaks
    with pytest.raises(ModelError, match=f"needs an API key: set {VARIABLES[protocol][0]}") as caught:
        await model(f"{protocol}:x").complete("hi")
    assert not caught.value.retryable


@pytest.mark.parametrize(("protocol", "module"), [("anthropic", "anthropic"), ("google", "google.genai")])
async def test_a_missing_extra_names_its_install_command(protocol, module, connect, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModelError, match=rf'pip install "\.\[{protocol}\]"'):
        await connect(protocol).complete("hi")


@pytest.mark.parametrize("protocol", [*PROTOCOLS, "ollama"])
async def test_the_environments_credentials_do_not_go_to_another_host(protocol, server, connect, monkeypatch):
    keys = ["OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY"]
    for name in [*keys, "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY", "GEMINI_API_KEY"]:
        monkeypatch.setenv(name, "confidential")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: confidential\nauthorization: confidential\nx-api-key: confidential")
    server.say(says(protocol.replace("ollama", "openai-chat"), "hello"))
    assert (await connect(protocol, api_key=None).complete("hi")).text == "hello"
    assert "confidential" not in str(server.requests)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_the_environments_key_goes_to_the_environments_url(protocol, server, monkeypatch):
    built = model(f"{protocol}:x")
    key, url = VARIABLES[protocol]
    monkeypatch.setenv(key, "from-the-environment\n")
    monkeypatch.setenv(url, server.url)
    server.say(says(protocol, "hello"))
    await built.complete("hi")
    assert "from-the-environment" in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (None, "mine"),
        ("https://api.anthropic.com/v1", "mine"),
        ("http://api.anthropic.com", NO_KEY),
        ("https://api.anthropic.com.example.test", NO_KEY),
        ("https://api.anthropic.com@example.test", NO_KEY),
    ],
)
def test_only_the_providers_own_origin_counts_as_the_provider(url, key, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    assert locate(AnthropicModel.provider, url, None).key == key


@pytest.mark.parametrize(
    ("protocol", "suffix", "path"),
    [
        ("openai-chat", "/v1/", "/v1/chat/completions"),
        ("openai-chat", "/v1/chat/completions", "/v1/chat/completions"),
        ("openai-chat", "/openai/deployments/d?api-version=1", "/openai/deployments/d/chat/completions?api-version=1"),
        ("openai", "/v1", "/v1/responses"),
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/v1", "/v1/messages"),
        ("google", "", "/v1beta/models/test-model:generateContent"),
        ("google", "/v1", "/v1/models/test-model:generateContent"),
        ("ollama", "", "/v1/chat/completions"),
        ("ollama", "/v1", "/v1/chat/completions"),
    ],
)
async def test_base_urls_as_people_write_them(protocol, suffix, path, server, connect):
    server.say(says(protocol.replace("ollama", "openai-chat"), "hello"))
    await connect(protocol, base_url=server.url + suffix).complete("hi")
    assert server.requests[0].path == path


@pytest.mark.parametrize(
    ("host", "url"),
    [("", "http://localhost:11434/v1"), ("box", "http://box:11434/v1"), ("box:99", "http://box:99/v1")],
)
def test_ollama_is_found_through_its_own_variable(host, url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert OllamaModel("ollama", "x", Settings()).endpoint.url == url


async def test_errors_hold_no_key_and_no_control_characters(server, connect):
    server.say(failure(401, "Bad key test-key-123\x1b[2J\nagain"))
    with pytest.raises(ModelError) as caught:
        await connect("openai-chat").complete("hi")
    assert caught.value.reason == "openai-chat:test-model: HTTP 401: Bad key [key] [2J again. Check the API key."
    with pytest.raises(ModelError, match="outside ASCII"):
        await connect("openai-chat", api_key="sk-…").complete("hi")


@pytest.mark.parametrize(
    ("spec", "base_url", "dollars"),
    [
        ("openai:gpt-4o", None, 0.4 * 2.5 + 0.5 * 1.25 + 0.1 * 2.5 + 0.1 * 10),
        ("openai-chat:gpt-4o", "http://localhost:4000", 0.4 * 2.5 + 0.5 * 1.25 + 0.1 * 2.5 + 0.1 * 10),
        ("anthropic:claude-sonnet-4-5", None, 0.4 * 3 + 0.5 * 0.3 + 0.1 * 3.75 + 0.1 * 15),
        ("google:gemini-2.5-flash", None, 0.5 * 0.3 + 0.5 * 0.03 + 0.1 * 2.5),
        ("ollama:gpt-4o", None, 0),
        ("openai-chat:my-own-model", "http://localhost:4000", None),
    ],
)
def test_listed_prices_count_cached_tokens(spec, base_url, dollars):
    cost = model(spec, base_url).cost(Tokens(1000, 100, cache_read_tokens=500, cache_write_tokens=100))
    assert cost == (None if dollars is None else pytest.approx(dollars / 1000))


def test_a_known_host_has_its_own_prices():
    assert model("openai-chat:deepseek-chat", "https://api.deepseek.com").cost(Tokens(1000, 100)) > 0
    assert model("openai-chat:deepseek-chat").cost(Tokens(1000, 100)) is None


def test_a_price_of_ones_own():
    built = model("openai:gpt-4o", price=Price(input=2, output=8, cache_read=1))
    assert built.cost(Tokens(1_000_000, 500_000, 250_000, 250_000)) == 1.5 + 0.25 + 4
    assert built.cost(Tokens(1_000_000, 0, cache_read_tokens=9_000_000)) == 1
    with pytest.raises(UsageError, match="output=-1"):
        Price(1, -1)


async def test_a_billed_cost_stands_unless_the_user_gives_a_price(server, connect):
    server.say(chat({"content": "hi"}, usage={"prompt_tokens": 1_000_000, "completion_tokens": 0, "cost": 0.25}))
    for built, dollars in [(connect("openai-chat"), 0.25), (connect("openai-chat", price=Price(3, 3)), 3)]:
        assert built.cost((await built.complete("hi")).usage) == dollars


async def test_thoughts_that_show_only_in_the_total_are_paid_for(server, connect):
    server.say(chat({"content": "hi"}, usage={"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}))
    built = connect("openai-chat:gpt-4o")
    usage = (await built.complete("hi")).usage
    assert usage.output_tokens == 5
    assert built.cost(usage) == built.cost(Tokens(10, 105))


def test_two_hosts_of_one_protocol_are_two_providers():
    origins = [ChatModel("openai-chat", "x", Settings(url)).origin for url in ("https://a.test", "https://b.test")]
    assert origins[0] != origins[1]
