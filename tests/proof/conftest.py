import socket

import pytest

from corridor import model


@pytest.fixture
def hosted():
    """A hosted model that must not be called. Its port is the test's own, and nothing listens there."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield model("openai:gpt-5", base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}", api_key="unused")
