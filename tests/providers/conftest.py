import os

import pytest

from corridor.models import model
from corridor.providers import retry
from tests.providers.server import Server


@pytest.fixture(autouse=True)
def no_provider_settings(monkeypatch):
    """A developer's own keys and URLs must not steer a test to a real provider."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "AZURE_OPENAI_")):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def connect(server):
    """Builds a model that talks to `server`, without retries unless they are asked for."""

    def build(spec, **settings):
        spec = spec if ":" in spec else f"{spec}:test-model"
        return model(spec, **{"base_url": server.url, "api_key": "test-key-123", "retries": 0, **settings})

    return build


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are noted and not waited for."""
    noted = []

    async def note(seconds):
        noted.append(seconds)

    monkeypatch.setattr(retry, "pause", note)
    return noted
