"""Checks a request body against the types in the provider's own SDK. Unknown fields fail too."""

import collections.abc
import json
import types
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict


@cache
def _fields(kind):
    return get_type_hints(kind, include_extras=True)


def _required(hint):
    return get_origin(hint) is Required or (get_origin(hint) is Annotated and _required(get_args(hint)[0]))


def fits(value, kind):
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, object):
        return True
    if origin in (Required, NotRequired, Annotated):
        return fits(value, arguments[0])
    if origin in (Union, types.UnionType):
        return any(fits(value, option) for option in arguments)
    if origin is Literal:
        return value in arguments
    if is_typeddict(kind):
        fields = _fields(kind)
        if not isinstance(value, dict) or any(_required(fields[name]) for name in fields.keys() - value.keys()):
            return False
        return all(name in fields and fits(item, fields[name]) for name, item in value.items())
    if origin in (dict, collections.abc.Mapping):
        return isinstance(value, dict) and all(fits(item, arguments[1]) for item in value.values())
    if origin is not None:
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    return isinstance(value, (int, float) if kind is float else kind)


def accepted(protocol, body):
    if protocol == "google":
        return _gemini_accepts(body)
    if protocol == "openai-chat":
        from openai.types.chat.completion_create_params import CompletionCreateParams as Params
    elif protocol == "openai":
        from openai.types.responses.response_create_params import ResponseCreateParams as Params
    else:
        from anthropic.types.message_create_params import MessageCreateParams as Params
    return fits(body, Params)


def _gemini_accepts(body):
    from google.genai import types as gemini
    from pydantic import ValidationError

    kinds = {
        "contents": gemini.Content,
        "systemInstruction": gemini.Content,
        "tools": gemini.Tool,
        "generationConfig": gemini.GenerationConfig,
    }
    try:
        for name, value in body.items():
            for item in value if isinstance(value, list) else [value]:
                kinds[name].model_validate_json(json.dumps(item))
    except (KeyError, ValidationError):
        return False
    return True
