"""Resuming an agent: recorded turns that made one read go from the journal straight back into its messages.

Most turns of a long run are such turns, and a replay would decide nothing in them. Any other is left to the loop, as
is one whose call or prompt is not what it was. So the messages, the breakers and the journal come out the same.
"""

from __future__ import annotations

from collections.abc import Iterator

from corridor.agent.breakers import Breakers
from corridor.agent.long_results import Shortened
from corridor.agent.toolbox import Toolbox, answer_from, make_ids_unique
from corridor.errors import InvalidValue
from corridor.events import MODEL_DONE, READ_DONE
from corridor.kernel.scope import Scope
from corridor.models.journaled import decode_reply, digest_of, tools_offered
from corridor.models.messages import Prompt, Reply, ToolResult
from corridor.tools.declare import Tool


def recorded_turns(
    scope: Scope, prompt: Prompt, toolbox: Toolbox, breakers: Breakers, shortened: Shortened, ids: set[str]
) -> Iterator[tuple[Reply, ToolResult]]:
    """The turns from `prompt` on. Each counts as replayed once it is yielded."""
    tools = [spec.name for spec in prompt.tools]
    news = prompt.messages[-1:]  # none after a result that is the recorded text itself
    while said := scope.next_outcome("model", MODEL_DONE):
        if news and not scope.has_drifted and said.data.get("digest") != digest_of(prompt.instructions, tools, news):
            return
        reply = decode_reply(said.data)
        if len(reply.tool_calls) != 1 or reply.stop != "end":
            return
        call = reply.tool_calls[0]
        tool = toolbox.tools.get(call.name)
        if type(tool) is not Tool or tool.write or call.malformed is not None or breakers.objection(call, 0):
            return
        read = scope.next_outcome(call.name, READ_DONE)
        if read is None or call.name not in (tools_offered(scope.execution.history, said) or ()):
            return
        value = read.data["value"]
        try:
            if tool.parameters.encode(call.arguments) != read.data["args"]:
                return
            answer = answer_from(tool.result.decode(value, "its recorded result"))
        except InvalidValue:
            return
        if answer.files or not shortened.leaves_whole(text := answer.text):
            return
        scope.pass_over("model", call.name)
        breakers.saw(call, text, failed=False, wrote=False)
        breakers.end_turn(None)
        make_ids_unique(reply, ids)
        result = answer.result_of(call)
        news = () if text is value else [result]
        yield reply, result
