"""Plainer forms of a request that a server has refused. Each gives up something that the call can do without.

Servers give these refusals no code of their own, so their words decide. A wrong guess costs one refused request.
"""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, replace

from corridor.errors import ModelError
from corridor.models.messages import Prompt
from corridor.providers.attachments import has_files, keep_only
from corridor.providers.history import without_reasoning
from corridor.providers.schemas import with_schema

_INVALID = (400, 422)
_BAD_CONTENT = (*_INVALID, 404, 413, 415)  # what servers answer to a file that the model cannot take
_SCHEMA = re.compile(r"(?<!\bjson_)schema|grammar", re.IGNORECASE)  # "json_schema" names the feature, not this schema
_REASONING = re.compile(r"signature|thinking`? block|encrypted.content", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Draft:
    """`strict` asks the server to enforce schemas. `afresh` says that earlier reasoning has been taken out."""

    prompt: Prompt
    strict: bool = True
    afresh: bool = False

    @property
    def sent(self) -> Prompt:
        prompt = self.prompt
        if self.strict or prompt.output is None:
            return prompt
        return replace(prompt, instructions=with_schema(prompt.instructions, prompt.output), output=None)


def unenforced(draft: Draft, error: ModelError) -> Draft | None:
    """For a schema that the server cannot compile. The caller validates what comes back in any case."""
    if error.status in _INVALID and _SCHEMA.search(error.reason):
        return replace(draft, strict=False)
    return None


def afresh(draft: Draft, error: ModelError) -> Draft | None:
    """For reasoning that is signed together with the text before it, which has since been trimmed or reworded."""
    if error.status in _INVALID and _REASONING.search(error.reason):
        prompt = replace(draft.prompt, messages=without_reasoning(draft.prompt.messages))
        return replace(draft, prompt=prompt, afresh=True)
    return None


def without_files(draft: Draft, error: ModelError) -> Draft | None:
    """For a model that cannot see. This is not remembered: one damaged image must not hide every later one."""
    if error.status in _BAD_CONTENT and any(map(has_files, draft.prompt.messages)):
        return replace(draft, prompt=replace(draft.prompt, messages=keep_only((), draft.prompt.messages)))
    return None


def schemas_digest(prompt: Prompt) -> str:
    schemas = [prompt.output, *(tool.parameters for tool in prompt.tools)]
    return hashlib.sha256(json.dumps(schemas, default=str).encode()).hexdigest()
