"""A chat template that shows tools and tool calls, for models whose own template drops them."""

from __future__ import annotations

from pathlib import Path

_KEY = b"tokenizer.chat_template\x08\x00\x00\x00"  # a GGUF key, then the type code of a string
_HEADER_BYTES = 32 * 2**20

_CHATML = {"@OPEN": "<|im_start|>", "@BODY": "\n", "@CLOSE": "<|im_end|>", "@HEADER": "", "@THOUGHT": ""}
_GRANITE = _CHATML | {"@OPEN": "<|start_of_role|>", "@BODY": "<|end_of_role|>", "@CLOSE": "<|end_of_text|>"}
# SmolLM3's own template also writes today's date, with which the same prompt gets another answer tomorrow.
_SMOLLM3 = _CHATML | {
    "@HEADER": "## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n",
    "@THOUGHT": "<think>\n\n</think>\n",
}

_TEMPLATE = r"""
{%- set has_system = messages[0].role == 'system' -%}
{{- '@OPENsystem@BODY@HEADER' + (messages[0].content if has_system else 'You are a helpful assistant.') -}}
{%- if tools -%}
  {{- '\n\nYou have these tools:\n' -}}
  {%- for tool in tools -%}{{- (tool.function | tojson) + '\n' -}}{%- endfor -%}
  {{- '\nTo use one, reply with only:\n<tool_call>\n{"name": "the tool", "arguments": {...}}\n</tool_call>\n' -}}
  {{- 'Once you have its result, answer in plain words.' -}}
{%- endif -%}
{{- '@CLOSE\n' -}}
{%- for message in (messages[1:] if has_system else messages) -%}
  {%- if message.role == 'tool' -%}
    {{- '@OPENuser@BODY<tool_response>\n' + message.content + '\n</tool_response>' -}}
  {%- else -%}
    {{- '@OPEN' + message.role + '@BODY' -}}
    {%- if message.role == 'assistant' -%}{{- '@THOUGHT' -}}{%- endif -%}
    {{- message.content or '' -}}
    {%- for call in message.tool_calls or [] -%}
      {%- set arguments = call.function.arguments -%}
      {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' -}}
      {{- (arguments if arguments is string else arguments | tojson) + '}\n</tool_call>' -}}
    {%- endfor -%}
  {%- endif -%}
  {{- '@CLOSE\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '@OPENassistant@BODY@THOUGHT' -}}{%- endif -%}
"""


def tool_aware_template(weights: Path) -> str:
    """The template to use in place of the file's own, or "" to keep that one."""
    own = _own_template(weights)
    if "Reasoning Mode: " in own and _CHATML["@OPEN"] in own:
        return _filled(_SMOLLM3)
    if "tool_calls" in own or "<|im_sep|>" in own:
        return ""
    if _GRANITE["@OPEN"] in own:
        return _filled(_GRANITE)
    return _filled(_CHATML) if _CHATML["@OPEN"] in own and "<think>" not in own else ""


def _filled(markers: dict[str, str]) -> str:
    template = _TEMPLATE.strip()
    for name, marker in markers.items():
        template = template.replace(name, marker)
    return template


def _own_template(weights: Path) -> str:
    # `gguf.GGUFReader` would first decode the whole vocabulary, which takes longer than loading the model.
    with weights.open("rb") as stream:
        _, _, rest = stream.read(_HEADER_BYTES).partition(_KEY)
    length = int.from_bytes(rest[:8], "little")
    return rest[8 : 8 + length].decode(errors="replace")
