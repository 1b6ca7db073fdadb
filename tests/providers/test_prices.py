"""The models that the manual names, and what a budget reserves for them."""

import re
from pathlib import Path
from typing import get_args

import pytest
from anthropic.types import Model as ClaudeName
from google.genai._gaos.types.interactions.model import Model as GeminiName  # the SDK's only list
from openai.types import ChatModel as GptName

from corridor import Agent, App, Budget
from corridor.models import Price, Tokens, model
from tests.providers.replies import message

ROOT = Path(__file__).parents[2]
LISTED = {
    "anthropic": get_args(get_args(ClaudeName)[0]),
    "google": get_args(get_args(GeminiName)[0]),
    "openai": get_args(GptName),
}
SPEC = re.compile(r"\b(anthropic|google|openai):((?:claude|gemini|gpt)-[\w.-]*\w)")
PAGES = ["README.md", "docs/*.md", "src/**/*.py", "src/**/*.tmpl"]


def test_every_model_that_is_named_is_in_its_sdks_list_and_has_a_price():
    texts = [path.read_text(encoding="utf-8") for pattern in PAGES for path in ROOT.glob(pattern)]
    named = {found for text in texts for found in SPEC.findall(text)}
    assert {maker for maker, _ in named} == set(LISTED)
    for maker, name in named:
        assert name in LISTED[maker]
        assert model(f"{maker}:{name}").cost(Tokens(1000, 1000)) > 0


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("openai:gpt-5.5", {"service_tier": "priority"}),
        ("anthropic:claude-opus-5-5", {"speed": "fast"}),
        ("anthropic:claude-sonnet-5-5", {"cache_control": {"type": "ephemeral", "ttl": "1h"}}),
    ],
)
def test_a_dearer_tier_in_the_options_is_priced(spec, options):
    usage = Tokens(10_000, 100, cache_write_tokens=10_000)
    assert model(spec, options=options).cost(usage) > 1.5 * model(spec).cost(usage)


@pytest.mark.parametrize(("cache", "status", "requests"), [(True, "gave_up", 0), (False, "done", 1)])
async def test_a_budget_reserves_the_cache_write_price(cache, status, requests, server, connect, tmp_path):
    server.say(message({"type": "text", "text": "Yes."}))
    claude = connect("anthropic", price=Price(input=2, output=10, cache_write=2.5), cache=cache)
    agent = Agent("support", model=claude, instructions="ab " * 12_000, budget=Budget(usd=0.026))
    async with App([agent], store=tmp_path / "corridor.db") as app:
        result = await app.run(agent, "Is this allowed?")
    assert (result.status, len(server.requests)) == (status, requests)
