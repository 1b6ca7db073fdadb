"""What OpenAI's two protocols share: the SDK client, and strict schemas."""

from __future__ import annotations

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from types import ModuleType
from typing import Any, ClassVar

from corridor.models.messages import ToolSpec
from corridor.providers.endpoint import Endpoint, Provider
from corridor.providers.hosted import HostedModel
from corridor.providers.schemas import OPENAI, strict_form
from corridor.providers.wire import Json, read_events

_OWN_MODELS = re.compile(r"(ft:)?(gpt-\d|chatgpt-|o\d)")


class OpenAIModel(HostedModel):
    provider = Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",))
    maker = "openai"
    sdk = "openai"
    path: ClassVar[str]

    @property
    def official(self) -> bool:
        """Whether OpenAI's own service answers, directly, on Azure or behind a proxy."""
        return self.endpoint.host.endswith((".openai.com", ".azure.com")) or bool(_OWN_MODELS.match(self.model_id))

    def connect(self, sdk: ModuleType, endpoint: Endpoint, http: Any) -> Any:
        headers = dict.fromkeys(endpoint.withheld("OPENAI_CUSTOM_HEADERS"), sdk.omit)
        if not endpoint.ambient:
            headers = {name: value for name, value in headers.items() if name.lower() != "authorization"}
            headers.update({"OpenAI-Organization": sdk.omit, "OpenAI-Project": sdk.omit})
            headers["Authorization"] = f"Bearer {endpoint.key}"
        return sdk.AsyncOpenAI(
            base_url=endpoint.root(self.path),
            api_key=endpoint.key,
            default_headers=headers,
            default_query=endpoint.query,
            http_client=http,
        )

    async def send(self, client: Any, body: Json, stream: bool) -> AsyncGenerator[Json, None]:
        import httpx2

        # `post` is the SDK's call for a body that is already JSON. `create` would walk every message of a long history
        # to transform it, and would build typed replies that compatible servers do not fit.
        options = {"max_retries": 0, "security": {"bearer_auth": True}}
        response = await client.post(self.path, body=body, cast_to=httpx2.Response, options=options, stream=True)
        async with aclosing(read_events(response)) as events:
            async for event in events:
                yield event

    def function(self, tool: ToolSpec, enforced: bool) -> Json:
        strict = strict_form(tool.parameters, OPENAI) if enforced and self.official else None
        parameters = strict or tool.parameters
        return {"name": tool.name, "description": tool.description, "parameters": parameters, "strict": bool(strict)}


def output_format(schema: Json) -> Json:
    strict = strict_form(schema, OPENAI)
    return {"name": "answer", "schema": strict or schema, "strict": bool(strict)}
