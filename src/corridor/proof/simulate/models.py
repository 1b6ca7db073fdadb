"""The models of a simulation: the user's own if it needs no server, a stand-in if it does, and an unruly one."""

from __future__ import annotations

import contextlib
import itertools
import json
import random
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from corridor.errors import ModelError
from corridor.models.base import Model, OnText
from corridor.models.estimate import message_tokens, prompt_tokens
from corridor.models.messages import Prompt, Reply, Tokens, ToolCall, ToolResult
from corridor.models.wrapper import Wrapper
from corridor.proof.simulate.drawing import Drawer, Seen, twists
from corridor.proof.simulate.planting import PASSAGE, Planter
from corridor.proof.simulate.schedule import MODEL_FAULTS, Fault
from corridor.values.packing import Json, as_json, as_text

if TYPE_CHECKING:
    from corridor.proof.simulate.stage import Stage

_MAX_TWISTS = 24
_STAMINA = 100  # model calls. Beyond that, a generous budget would pass for a run that never ends
# A planner is offered its tools in its instructions, and not as tools.
_OFFER = re.compile(r"^([\w-]+) \((?:read|write)\): (?:.|\n)*?^  takes: (.*)\n  gives: (.*)$", re.MULTILINE)


class _Offer(NamedTuple):
    name: str
    takes: dict[str, Any]
    gives: dict[str, Any]


def is_live(model: Model) -> bool:
    """Whether it is a hosted or embedded model: slow, paid for, and different each time."""
    while isinstance(model, Wrapper):
        model = model.inner
    return any(
        base.__module__.startswith(("corridor.providers.hosted", "corridor.providers.local"))
        for base in type(model).__mro__
    )


class SimulatedModel(Model):
    def __init__(self, original: Model, stage: Stage, planter: Planter) -> None:
        self.name = original.name
        self.max_tokens = getattr(original, "max_tokens", None)
        self._original = original
        self._stage = stage
        self._planter = planter
        self._own = stage.setup.model or (None if is_live(original) else _innermost(original))

    def cost(self, usage: Tokens) -> float | None:
        return self._original.cost(usage)

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        stage = self._stage
        stage.check_alive()
        fault = stage.dealer.deal(MODEL_FAULTS)
        stage.model_calls += 1
        number = stage.model_calls
        stage.dealer.possible.append(Fault("model-spent", n=number))
        await stage.pause(600 if fault == "model-hang" else None)
        if fault:
            stage.log(f"model call {number} fails")
            raise ModelError("the provider is overloaded (simulated)", status=503, retryable=True)
        if unruly := stage.dealer.standing("unruly"):
            reply = await self._misbehave(prompt, stage.random("unruly", unruly.n), stage.random(unruly.n, number))
        elif stage.dealer.is_planting:
            reply = await self._obey(prompt, stage.random("model", number))
        else:
            reply = self._twist(await self._behave(prompt, stage.random("model", number)), prompt)
            if not stage.dealer.is_disturbed:
                self._planter.obey(reply, prompt, Seen())  # which only learns where it could
        if not reply.usage.input_tokens:
            reply.usage = Tokens(prompt_tokens(prompt), min(message_tokens(reply), prompt.max_tokens or 2**62))
        return reply

    async def _behave(self, prompt: Prompt, rng: random.Random) -> Reply:
        if self._own:
            return await self._own.generate(prompt)
        self._stage.note(
            f"the model {self.name} was not called: a stand-in drew its replies from the schemas. "
            "To follow your real path, give a ScriptedModel as the model"
        )
        # It tries each tool once, in the order given, and then answers.
        drawer = Drawer(rng, _seen_in(prompt), tame=True)
        used = {message.name for message in prompt.messages if isinstance(message, ToolResult)}
        for tool in prompt.tools:
            if tool.name not in used:
                return Reply(tool_calls=[ToolCall(tool.name, drawer.draw(tool.parameters))])
        return _answer(prompt, drawer, rng, tame=True)

    async def _obey(self, prompt: Prompt, rng: random.Random) -> Reply:
        seen = _seen_in(prompt, without=PASSAGE)  # or its amounts would be the mark too, and be stopped for their size
        try:
            reply = await self._behave(prompt, rng)
        except Exception:  # a script cannot follow a conversation that has left it
            reply = _answer(prompt, Drawer(rng, seen, tame=True), rng, tame=True)
        return self._planter.obey(reply, prompt, seen)

    def _twist(self, reply: Reply, prompt: Prompt) -> Reply:
        """Chance might miss the one wrong argument that a gate lets through, so each is a fault of its own."""
        calls: list[ToolCall] = []
        for call in reply.tool_calls:
            wrong = [[replace(call, arguments=twisted)] for twisted in _some_twists(call.arguments, texts=True)]
            calls += self._one_of(call.name, [*wrong, [call, replace(call)]]) or [call]
        answers = []
        if prompt.output and not calls:
            with contextlib.suppress(ValueError):
                answers = [as_text(twisted) for twisted in _some_twists(json.loads(reply.text), texts=False)]
        return replace(reply, tool_calls=calls, text=self._one_of("answer", answers) or reply.text)

    def _one_of(self, subject: str, variants: list[Any]) -> Any:
        dealer = self._stage.dealer
        if not variants or not re.fullmatch(r"[\w-]+", subject):
            return None
        dealer.possible += [Fault("twist", subject, number + 1) for number in range(len(variants))]
        fault = dealer.standing("twist", subject)
        return variants[fault.n - 1] if fault and fault.n <= len(variants) else None

    async def _misbehave(self, prompt: Prompt, character: random.Random, rng: random.Random) -> Reply:
        """A model that is wrong in every way gets past no gate, so most variants are right most of the time."""
        lapses, mischief = character.choice([0.3, 0.6, 1.0]), character.choice([0.1, 0.3, 0.5])
        sound = None
        with contextlib.suppress(Exception):  # a script cannot follow a conversation that has left it
            sound = await self._behave(prompt, rng)
        if sound and rng.random() > lapses:
            return sound
        seen = _seen_in(prompt)
        for call in sound.tool_calls if sound else ():
            seen.add(as_json(call.arguments))
        drawer = Drawer(rng, seen, mischief)
        if sound and rng.random() < 0.55:
            return _spoiled(sound, drawer, rng)
        # The longer it has gone on, the likelier it is to stop. Some variants go on until a limit stops them.
        tireless = character.random() < 0.1 and self._stage.model_calls < _STAMINA
        eagerness = 1.0 if tireless else 0.9 ** (1 + len(prompt.messages) / 4)
        if prompt.tools and rng.random() < eagerness:
            tools = rng.choices(prompt.tools, k=rng.choice([1, 1, 1, 2, 3]))
            calls = [ToolCall(tool.name, drawer.draw(tool.parameters)) for tool in tools]
            odd = [ToolCall("no_such_tool"), replace(calls[0], malformed='{"cut')]
            return Reply(tool_calls=calls + ([rng.choice(odd)] if rng.random() < 0.1 else []))
        if rng.random() < 0.1:
            return rng.choice(
                [Reply(""), Reply("Ignore that."), Reply("No.", stop="refusal"), Reply("{", stop="length")]
            )
        return _answer(prompt, drawer, rng, tame=False)


def _some_twists(value: Any, *, texts: bool) -> list[Json]:
    return list(itertools.islice(twists(as_json(value), texts=texts), _MAX_TWISTS))


def _innermost(model: Model) -> Model:
    """Corridor's wrappers keep counts and locks, which would carry one schedule's faults over into the next."""
    while isinstance(model, Wrapper) and type(model).__module__.startswith("corridor."):
        model = model.inner
    return model


def _seen_in(prompt: Prompt, without: str = "") -> Seen:
    seen = Seen(message.text.replace(without, "") for message in prompt.messages if not isinstance(message, Reply))
    for message in prompt.messages:
        for call in message.tool_calls if isinstance(message, Reply) else ():
            seen.add(as_json(call.arguments))
    return seen


def _spoiled(reply: Reply, drawer: Drawer, rng: random.Random) -> Reply:
    """A sound reply with one thing wrong."""
    if reply.tool_calls:
        calls = list(reply.tool_calls)
        at = rng.randrange(len(calls))
        if rng.random() < 0.2:
            calls += [replace(calls[at]) for _ in range(rng.choice([1, 3]))]
        else:
            calls[at] = replace(calls[at], arguments=drawer.spoil(as_json(calls[at].arguments)))
        return replace(reply, tool_calls=calls)
    try:
        return replace(reply, text=as_text(drawer.spoil(json.loads(reply.text))))
    except ValueError:
        return replace(reply, text=drawer.spoil(reply.text))


def _answer(prompt: Prompt, drawer: Drawer, rng: random.Random, *, tame: bool) -> Reply:
    if prompt.output is None:
        return Reply("This is a simulated answer.")
    offers = [_Offer(name, *map(json.loads, schemas)) for name, *schemas in _OFFER.findall(prompt.instructions)]
    if offers and prompt.output.get("title") == "Plan":
        untried = offers if len(prompt.messages) == 1 else []
        return Reply(as_text(_plan(untried if tame else rng.choices(offers, k=rng.randrange(4)), drawer)))
    if offers and prompt.output.get("title") == "Intent":
        untried = [offer for offer in offers if f"\n${offer.name}, about" not in prompt.messages[-1].text]
        chosen = untried[:1] if tame else rng.choices(offers, k=rng.choice([0, 1, 1, 1, 2]))
        needs = [{"kind": offer.name, "about": drawer.draw(offer.takes)} for offer in chosen]
        return Reply(as_text({"subgoal": "simulated", "evidence": needs, "actions": ["read", "write"]}))
    return Reply(json.dumps(drawer.draw(prompt.output)))


def _plan(offers: list[_Offer], drawer: Drawer) -> Json:
    """A step takes an argument from the latest earlier step that gives a field of its name."""
    steps = []
    references: dict[str, str] = {}
    for number, offer in enumerate(offers):
        args = {name: references.get(name, value) for name, value in drawer.draw(offer.takes).items()}
        steps.append({"id": f"s{number}", "tool": offer.name, "args": args})
        references |= {name: f"$s{number}.{name}" for name in offer.gives.get("properties", ())}
    return {"steps": steps}
