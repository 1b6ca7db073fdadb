"""A provider's embeddings, over OpenAI's protocol."""

from __future__ import annotations

from collections.abc import Sequence

from corridor.memory.embedding import Embedder
from corridor.providers.endpoint import check_url
from corridor.providers.failures import explain
from corridor.providers.hosted import Settings
from corridor.providers.openai_chat import ChatModel, OllamaModel
from corridor.providers.wire import whole_text

TIMEOUT_SECONDS = 60.0


class HostedEmbedder(Embedder):
    """It finds its server and its key as the provider's chat model does, so a key goes to no other host."""

    def __init__(self, scheme: str, model_id: str, base_url: str | None, api_key: str | None) -> None:
        if base_url is not None:
            check_url(base_url)
        self.name = f"{scheme}:{model_id}"
        self._chat = (OllamaModel if scheme == "ollama" else ChatModel)(scheme, model_id, Settings(base_url, api_key))

    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        endpoint = self._chat.endpoint
        async with self._chat.client(endpoint) as client:
            try:
                answer = await client.embeddings.create(
                    model=self._chat.model_id,
                    input=[whole_text(text) for text in texts],
                    encoding_format="float",
                    timeout=TIMEOUT_SECONDS,
                )
                return [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
            except Exception as error:
                raise explain(error, self.name, endpoint) from None  # the SDK's exception can hold the key
