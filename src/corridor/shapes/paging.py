"""Lets a model that is offered no tools read the long results which its prompt refers to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from corridor.agent.breakers import Breakers, Limits
from corridor.agent.long_results import LARGE_RESULT, READER, has_reference, reader
from corridor.agent.toolbox import Toolbox
from corridor.errors import GaveUp
from corridor.kernel.run import Run
from corridor.models.messages import Message, Prompt, Reply
from corridor.models.wrapper import Wrapper

MAX_ROUNDS = 25


class Paging(Wrapper):
    """Its reply is the first one that does not ask to read more."""

    async def invoke(self, run: Run, prompt: str | Sequence[Message] | Prompt, /) -> Reply:
        if not isinstance(prompt, Prompt) or not has_reference(prompt.messages):
            return await run.call(self.inner, prompt)
        toolbox = Toolbox(self.name, [reader(LARGE_RESULT)])
        breakers = Breakers(Limits())
        messages = list(prompt.messages)
        for number in range(MAX_ROUNDS):
            reply = await run.call(self.inner, replace(prompt, messages=messages, tools=toolbox.specs))
            if not any(call.name == READER for call in reply.tool_calls):
                return reply
            for position, call in enumerate(reply.tool_calls):
                call.id = call.id or f"read{number:02d}{position:03d}"
            messages += [reply, *await toolbox.answer(run, reply, breakers)]
        raise GaveUp(f"the model read long results {MAX_ROUNDS} times in a row, and gave no answer", code="steps")
