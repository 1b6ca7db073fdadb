"""One attempt at a call over HTTP. A provider's file supplies the request, the SDK client and the reader."""

from __future__ import annotations

import asyncio
import importlib
import re
from abc import abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from types import ModuleType
from typing import Any, ClassVar
from urllib.parse import urlsplit

from corridor.errors import ModelError
from corridor.extras import how_to_install
from corridor.models.base import Model, OnText
from corridor.models.estimate import message_tokens, prompt_tokens
from corridor.models.log import log
from corridor.models.messages import Prompt, Reply, Tokens
from corridor.providers import caps
from corridor.providers.attachments import IMAGES_AND_PDF, keep_only
from corridor.providers.credentials import without_credentials
from corridor.providers.drafts import Draft, afresh, schemas_digest, unenforced, without_files
from corridor.providers.endpoint import Endpoint, Provider, check_ready, locate
from corridor.providers.failures import explain
from corridor.providers.history import AFRESH
from corridor.providers.pool import ClientPool
from corridor.providers.prices import list_price
from corridor.providers.reading import Reader
from corridor.providers.streaming import Shown
from corridor.providers.truncation import check_read_whole
from corridor.providers.wire import Json, merged, sendable, whole_text

_CONNECT_SECONDS = 10.0
_OLLAMA_PORT = ":11434"
_UNSUPPORTED = re.compile(r"unsupported|not support|unknown|unrecogni|not permitted|unavailable|deprecated", re.I)


@dataclass(frozen=True, slots=True)
class Settings:
    """The arguments of `model()` that shape a request."""

    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    client: Any = None
    max_tokens: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    cache: bool = True


class HostedModel(Model):
    provider: ClassVar[Provider]
    maker: ClassVar[str]  # its id in genai-prices, and the name of its extra
    sdk: ClassVar[str]
    dispensable: ClassVar[Mapping[str, str]] = {}  # fields that a call can do without, and how errors name them

    def __init__(self, scheme: str, model_id: str, settings: Settings) -> None:
        self.name = f"{scheme}:{model_id}"
        self.model_id = model_id
        self.settings = settings
        self.max_tokens = settings.max_tokens
        self.unsupported: set[str] = set()
        self._highest_cap: int | None = None  # known once the server has refused a higher one
        self._unenforced: set[str] = set()  # digests of the schemas that the server has refused
        self._scheme = scheme
        self._sdk: ModuleType | None = None
        self._pool = ClientPool()

    @abstractmethod
    def request(self, prompt: Prompt, stream: bool, strict: bool) -> Json:
        """The request's body, as the provider documents it. Without `strict`, no tool's schema is to be enforced."""

    @abstractmethod
    def connect(self, sdk: ModuleType, endpoint: Endpoint, http: Any) -> Any:
        """An SDK client that sends through `http`."""

    @abstractmethod
    def send(self, client: Any, body: Json, stream: bool) -> AsyncGenerator[Json, None]:
        """Send `body` once, with the SDK's retries off, and yield the response's events."""

    @abstractmethod
    def reader(self) -> Reader: ...

    def with_options(self, body: Json) -> Json:
        return merged(body, self.settings.options)

    @property
    def endpoint(self) -> Endpoint:
        if self.settings.client is not None:
            client = self.settings.client
            key = getattr(client, "api_key", None) or getattr(client, "auth_token", None)
            return Endpoint(str(getattr(client, "base_url", self.provider.url)), key if isinstance(key, str) else "")
        return locate(self.provider, self.settings.base_url, self.settings.api_key)

    @property
    def origin(self) -> str:
        """Whose signatures and reasoning these are. Two hosts that speak one protocol are two providers."""
        return f"{self._scheme}@{self.endpoint.host}"

    @property
    def default_cap(self) -> int | None:
        """For a protocol that requires a cap."""
        return None

    @property
    def media_types(self) -> frozenset[str]:
        """The kinds of file that a tool's result may carry here."""
        return IMAGES_AND_PDF

    @property
    def cuts_prompts(self) -> bool:
        """Whether the server drops what does not fit its context, where others refuse it."""
        return self._scheme == "ollama" or urlsplit(self.endpoint.url).netloc.endswith(_OLLAMA_PORT)

    def output_cap(self, prompt: Prompt) -> int | None:
        given = [cap for cap in (prompt.max_tokens, self.max_tokens) if cap is not None]
        wanted = min(given, default=self.default_cap)
        return min(wanted, self._highest_cap) if wanted and self._highest_cap else wanted

    def cost(self, usage: Tokens) -> float | None:
        if usage.usd is not None:
            return usage.usd
        return list_price(usage, self.model_id, self.endpoint.url, self.maker, self.settings.options)

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        shown = Shown(on_text)
        over_its_limit = False
        prompt = replace(prompt, messages=keep_only(self.media_types, prompt.messages))
        draft = Draft(prompt, strict=not self._unenforced or schemas_digest(prompt) not in self._unenforced)
        while True:
            stream = on_text is not None and "stream" not in self.unsupported
            cap, body = self.output_cap(draft.prompt), self._body(draft, stream)
            try:
                reply = await self._call(sendable(self.with_options(body)), shown.on_text if stream else None)
            except ModelError as error:
                if shown.anything:
                    raise
                if lower := self._lower_cap(cap, error):
                    draft = replace(draft, prompt=replace(draft.prompt, max_tokens=lower))
                    over_its_limit = not caps.blames_the_prompt(error)
                elif simpler := self._redraft(draft, body, stream, error):
                    draft = simpler
                else:
                    raise
            else:
                # Only now: a refusal that this did not cure must not change every later call.
                if over_its_limit:
                    self._highest_cap = cap
                if not draft.strict:
                    self._unenforced.add(schemas_digest(prompt))
                reply = self._finish(draft, reply)
                if on_text and not stream and reply.text:
                    on_text(reply.text)
                return reply

    def _body(self, draft: Draft, stream: bool) -> Json:
        built = self.request(draft.sent, stream, draft.strict)
        return {key: value for key, value in built.items() if value is not None and key not in self.unsupported}

    def _redraft(self, draft: Draft, body: Json, stream: bool, error: ModelError) -> Draft | None:
        """What to send after a refusal, or None if no change would help."""
        for remedy in (unenforced, afresh):
            simpler = remedy(draft, error)
            if simpler and self._body(simpler, stream) != body:
                log.warning("%s It is asked again without what it refused.", error.reason)
                return simpler
        if self._concede(body, error):
            return draft
        if simpler := without_files(draft, error):
            log.warning("%s It is asked again without the files that tools returned.", error.reason)
        return simpler

    def _lower_cap(self, cap: int | None, error: ModelError) -> int | None:
        """A cap to ask again with, if the server found this one too high. One that was given to `model()` stands."""
        if cap is None or self.max_tokens is not None or caps.names_a_cap(str(self.settings.options)):
            return None
        lower = caps.lowered(cap, error)
        if lower is None:
            return None
        log.warning("%s refused a cap of %d output tokens, so it is asked for %d", self.name, cap, lower)
        return lower

    def _concede(self, body: Json, error: ModelError) -> bool:
        """Note a field that this server turns out not to know, and say whether to ask again without it."""
        if error.status not in (400, 422) or not _UNSUPPORTED.search(error.reason):
            return False
        for key, named in {**self.dispensable, "stream": "[Ss]tream(ing)?"}.items():
            if key in body and key not in self.settings.options and re.search(rf"\b({named})\b", error.reason):
                log.warning("%s does not support %r, which is left out from now on", self.name, key)
                self.unsupported.add(key)
                return True
        return False

    async def _call(self, body: Json, on_text: OnText | None) -> Reply:
        async with aclosing(self._read(body, on_text is not None)) as pieces:
            while isinstance(piece := await anext(pieces), str):
                if on_text:
                    on_text(piece)
            return piece

    async def _read(self, body: Json, stream: bool) -> AsyncGenerator[str | Reply, None]:
        """The text as it arrives, then the reply. As a generator it cannot take `on_text`'s errors for the server's."""
        endpoint, reader = self.endpoint, self.reader()
        async with self.client(endpoint) as client:
            try:
                async with aclosing(self.send(client, body, stream)) as events:
                    async for event in events:
                        if text := reader.feed(event):
                            yield text
                reply = reader.reply()
            except Exception as error:
                raise explain(error, self.name, endpoint) from None  # the cause's own text may hold the key
        yield reply

    @asynccontextmanager
    async def client(self, endpoint: Endpoint) -> AsyncIterator[Any]:
        """This event loop's SDK client."""
        sdk = self._sdk = self._sdk or await self._import_sdk()
        async with self._pool.borrow(partial(self._open, sdk, endpoint)) as client:
            yield client

    async def _import_sdk(self) -> ModuleType:
        """In a thread, because an SDK takes seconds to import, and other runs share the event loop."""
        try:
            return await asyncio.to_thread(importlib.import_module, self.sdk)
        except ImportError as error:
            raise ModelError(f"{self.name} needs its provider's SDK. {how_to_install(self.maker)}") from error

    async def _open(self, sdk: ModuleType, endpoint: Endpoint) -> AsyncGenerator[Any, None]:
        if self.settings.client is not None:
            yield self.settings.client  # the user's to close
            return
        check_ready(self.name, self.provider, endpoint)
        import httpx2

        # Redirects are not followed, as they would carry the key along. The retry layer holds the call's deadline.
        local = endpoint.url.startswith("http:") and endpoint.host in ("localhost", "127.0.0.1", "::1")
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
        try:
            http = httpx2.AsyncClient(timeout=timeout, limits=limits, trust_env=not local)
            client = self.connect(sdk, endpoint, http)
        except Exception as error:
            why = without_credentials(str(error), endpoint)
            raise ModelError(f"{self.name}: cannot set up a client for {endpoint.shown}: {why}") from None
        try:
            yield client
        finally:
            await http.aclose()

    def _finish(self, draft: Draft, reply: Reply) -> Reply:
        prompt = draft.sent
        if self.cuts_prompts:
            check_read_whole(self.name, prompt, reply.usage)
        if draft.afresh:
            reply.native = {**(reply.native or {}), AFRESH: True}
        reply.text = whole_text(reply.text)
        reply.model = reply.model or self.model_id
        if reply.native:
            reply.native["provider"] = self.origin
        usage = reply.usage
        if not usage.reported:
            usage.input_tokens = usage.input_tokens or prompt_tokens(prompt)
            usage.output_tokens = usage.output_tokens or message_tokens(reply)
            usage.estimated = True
        return reply
