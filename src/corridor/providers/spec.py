"""`model()`: from a spec such as "anthropic:claude-sonnet-5-5" to a model that is ready for production."""

from __future__ import annotations

import difflib
import importlib
import inspect
import json
from collections.abc import Mapping, Sequence
from typing import Any

from corridor.errors import UsageError
from corridor.models.base import Model
from corridor.providers.endpoint import check_url
from corridor.providers.fallback import Fallback
from corridor.providers.hosted import Settings
from corridor.providers.limits import Breaker, Limited
from corridor.providers.prices import Price, Priced
from corridor.providers.retry import Retrying

RETRIES = 2
TIMEOUT_SECONDS = 600.0
BREAKER_FAILURES = 5

# A scheme's module, its class, and the SDK client that a user may pass for it.
_HOSTED = {
    "openai": ("openai_responses", "ResponsesModel", "openai.AsyncOpenAI"),
    "openai-chat": ("openai_chat", "ChatModel", "openai.AsyncOpenAI"),
    "anthropic": ("anthropic", "AnthropicModel", "anthropic.AsyncAnthropic"),
    "google": ("google", "GeminiModel", "google.genai.Client"),
    "ollama": ("openai_chat", "OllamaModel", "openai.AsyncOpenAI"),
}
_LIKELY = {"gpt": "openai", "o1": "openai", "o3": "openai", "o4": "openai", "claude": "anthropic", "gemini": "google"}


def model(
    spec: str | Model,
    base_url: str | None = None,
    api_key: str | None = None,
    retries: int | None = None,
    *,
    timeout: float | None = None,
    concurrency: int | None = None,
    breaker: int | None = None,
    fallback: str | Model | Sequence[str | Model] = (),
    price: Price | None = None,
    max_tokens: int | None = None,
    options: Mapping[str, Any] | None = None,
    cache: bool = True,
    client: Any = None,
) -> Model:
    """Build a model. No SDK is imported and no key is needed until its first call.

    Args:
        spec: `openai:`, `openai-chat:`, `anthropic:`, `google:`, `ollama:` or `local:`, then the model's name.
            A `Model` is returned as it is, or wrapped in whichever of the limits below are given.
        base_url: Another server that speaks the protocol. The environment's key is not sent to it.
        api_key: By default the provider's usual environment variable.
        retries: Further attempts after a failure that may pass. 2 for a hosted model.
        timeout: Seconds for one call, with all its retries. 600 for a hosted model.
        concurrency: The most calls in flight at once. No limit by default.
        breaker: Failed calls in a row that open the circuit. 5 for a hosted model; 0 turns it off.
        fallback: Models to try in order when this one fails.
        price: Your own price, where the listed one is missing or is not what you pay.
        max_tokens: The most output tokens in a reply.
        options: Fields to lay over every request body, in the provider's own names. None removes a field.
        cache: Whether to mark prompts for caching, where the provider needs that.
        client: A configured async SDK client to send through. It stays yours to close.
    """
    _check_counts(0, retries=retries, breaker=breaker)
    _check_counts(1, concurrency=concurrency, max_tokens=max_tokens)
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise UsageError(f"timeout must be a number of seconds above 0, not {timeout!r}")
    if price is not None and not isinstance(price, Price):
        raise UsageError(f"price must be corridor.models.Price(input=, output=), in dollars a million, not {price!r}")
    settings = Settings(base_url or None, api_key or None, client, max_tokens, _checked_options(options), cache)
    built = _build(spec, settings)
    if isinstance(spec, str) and _split(spec)[0] in _HOSTED:
        retries = RETRIES if retries is None else retries
        breaker = BREAKER_FAILURES if breaker is None else breaker
        timeout = timeout or TIMEOUT_SECONDS
    if retries or timeout:
        built = Retrying(built, retries or 0, timeout or TIMEOUT_SECONDS)
    if breaker:
        built = Breaker(built, breaker)
    if concurrency:  # Outermost, so that time in the queue is not taken for a slow provider.
        built = Limited(built, concurrency)
    if price:
        built = Priced(built, price)
    spares = [fallback] if isinstance(fallback, str | Model) else fallback
    return Fallback([built, *map(model, spares)]) if spares else built


def _build(spec: str | Model, settings: Settings) -> Model:
    if isinstance(spec, Model):
        _refuse_settings(spec.name, settings)
        return spec
    scheme, model_id = _split(spec)
    if scheme == "local":
        _refuse_settings(spec, settings)
        local: Model = importlib.import_module("corridor.providers.local.model").LocalModel(model_id)
        return local
    module, name, client_type = _HOSTED[scheme]
    if settings.base_url is not None:
        check_url(settings.base_url)
    if not isinstance(settings.api_key, str | None):
        raise UsageError(f"api_key must be a string, not {type(settings.api_key).__name__}")
    if settings.client is not None:
        _check_client(settings, client_type)
    hosted: Model = getattr(importlib.import_module(f"corridor.providers.{module}"), name)(scheme, model_id, settings)
    return hosted


def _split(spec: object) -> tuple[str, str]:
    if not isinstance(spec, str):
        raise UsageError(f"a model is a spec such as 'openai:gpt-5.5' or a Model, not {type(spec).__name__}")
    scheme, colon, model_id = (part.strip() for part in spec.partition(":"))
    scheme = scheme.lower()
    if scheme == "local" or (scheme in _HOSTED and model_id):
        return scheme, model_id
    if scheme in _HOSTED:
        raise UsageError(f"the model spec {spec!r} names no model: write '{scheme}:' and then the model's name")
    schemes = [*_HOSTED, "local"]
    likely = [provider for start, provider in _LIKELY.items() if scheme.startswith(start)]
    likely += difflib.get_close_matches(scheme, schemes, n=1) if colon else []
    hint = f" Did you mean '{likely[0]}:{model_id or spec.strip()}'?" if likely else ""
    raise UsageError(
        f"unknown model spec {spec!r}.{hint} A spec starts with one of {', '.join(f'{name}:' for name in schemes)}. "
        "For any other compatible server, use openai-chat: with a base_url."
    )


def _check_counts(least: int, **counts: object) -> None:
    for name, value in counts.items():
        if value is not None and (type(value) is not int or value < least):
            raise UsageError(f"{name} must be a whole number, {least} or more, not {value!r}")


def _checked_options(options: Mapping[str, Any] | None) -> dict[str, Any]:
    try:
        return dict(json.loads(json.dumps({**(options or {})})))
    except (TypeError, ValueError) as error:
        raise UsageError(f"options must be a dict of plain JSON values: {error}") from None


def _refuse_settings(name: str, settings: Settings) -> None:
    given = [key for key in ("base_url", "api_key", "client", "max_tokens", "options") if getattr(settings, key)]
    if given:
        raise UsageError(f"{given[0]} applies to a hosted model's spec, such as 'openai-chat:NAME', and not to {name}")


def _check_client(settings: Settings, expected: str) -> None:
    if settings.base_url or settings.api_key:
        raise UsageError("pass either client, or base_url and api_key: a client has its own")
    client = settings.client
    packages = {kind.__module__.partition(".")[0] for kind in type(client).__mro__}
    is_async = hasattr(client, "aio") or inspect.iscoroutinefunction(getattr(client, "post", None))
    if expected.partition(".")[0] not in packages or not is_async:
        raise UsageError(f"client must be {expected} or one of its variants, not {type(client).__name__}")
