"""Taking turns. A gate that reads the outside world sees each write land before it judges the next."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import Any

from corridor.errors import InvalidValue
from corridor.events import TURN_CLEARED
from corridor.kernel.scope import Effect
from corridor.kernel.waits import Woken, ask_person
from corridor.store.protocol import Ahead, LeaveTurn, TurnRequest
from corridor.tools.declared import Declared, WriteRules
from corridor.tools.fields import value_of
from corridor.tools.keys import digest_of
from corridor.tools.waiting import LOOK_AGAIN, park
from corridor.values.packing import Json


class WriteTurn:
    """One write's turn. The store holds it, so it counts across processes, and outlasts them while the write may."""

    def __init__(self, tool: Declared[Any], rules: WriteRules, effect: Effect) -> None:
        self._tool = tool
        self._rules = rules
        self._effect = effect
        self._execution = effect.execution
        self._lanes = _lanes(tool.name, rules, effect)
        self.is_asked_for = False
        self.id = f"{self._execution.row.number}{effect.path}" if self._lanes else ""

    async def take(self, key: str, args: Json) -> bool:
        """Wait for it. False if it is held for this same key, by an attempt that nobody is seeing to."""
        if not self._lanes:
            return True
        execution = self._execution
        request = TurnRequest(self.id, self._lanes, self._part(args), self._effect.path, execution.row.tenant, key)
        self.is_asked_for = True
        ahead = await execution.store.take_turn(execution.row, request)
        if ahead is None:
            return True
        with execution.peers.expect(execution.row, execution.receive):
            return await self._wait_in_line(request, ahead)

    async def pass_on(self) -> None:
        """Commit, with the turn given up unless the write is pending, and rouse the next in line if it is here."""
        execution, held = self._execution, self.is_asked_for
        self.leave()
        if not execution.journal.is_on_disk:
            await execution.journal.commit()
        if held:
            await execution.peers.deliver(execution.store, execution.row.owner)

    def leave(self) -> None:
        if self.is_asked_for:
            self.is_asked_for = False
            self._execution.journal.change(LeaveTurn(self.id))

    async def _wait_in_line(self, request: TurnRequest, ahead: Ahead | None) -> bool:
        execution, effect, loop = self._execution, self._effect, asyncio.get_running_loop()
        began = moved = loop.time()
        last_ahead, pause = "", 0.25
        while ahead is not None:
            attended = self._is_attended(ahead)
            if ahead.pending and ahead.key == request.key and not attended:
                return False
            if ahead.turn != last_ahead:
                last_ahead, moved = ahead.turn, loop.time()
            # A caller stays for as long as the line moves. A worker has other runs to see to.
            left = (began if execution.in_worker else moved) + execution.patience - loop.time()
            if ahead.inherited:
                await self._settle_inherited(ahead)
            elif attended and left > 0:
                await execution.linger(effect.scope.fiber, effect.path, min(pause, left))
                pause = min(pause * 2, 5.0)
            else:
                await self._park(ahead, soon=attended and execution.in_worker)
            effect.scope.check_open()
            ahead = await execution.store.take_turn(execution.row, request)
        execution.withdraw_requests(effect.path)
        return True

    def _is_attended(self, ahead: Ahead) -> bool:
        """Whether a living process is working on the write ahead."""
        if ahead.inherited or ahead.owner is None:
            return False
        if ahead.run_id == self._execution.row.id:
            return not self._execution.is_parked(ahead.turn.removeprefix(str(self._execution.row.number)))
        return self._execution.services.life_of(ahead.owner) != "dead"

    async def _park(self, ahead: Ahead, *, soon: bool) -> None:
        effect, now = self._effect, self._execution.clock()
        assert effect.record is not None
        waited = now - effect.record.first.at
        what = f"its turn at {self._tool.name}, behind a write of the run {ahead.run_id!r}"
        await park(effect, now + max(LOOK_AGAIN, waited), what, soon=soon)

    async def _settle_inherited(self, ahead: Ahead) -> None:
        """The run ahead ended with its write unknown. Until that is settled, gates would judge a world in doubt."""
        execution = self._execution
        row = await execution.store.write(execution.row.tenant, ahead.key)
        if row is None or row.state != "pending":
            execution.journal.change(LeaveTurn(ahead.turn))
            await execution.journal.commit()
            return
        reason = (
            f"the run {row.run_id!r} ended without learning whether a write of its own happened: its report "
            f"and its trace show the call. This run's {self._tool.name} waits behind that write. Say whether it did"
        )
        subject = {"reason": reason, "key": row.key}
        try:
            happened = await ask_person(
                self._effect, "in_doubt", subject, said_happened, topic=row.attempt, wakeable=True
            )
        except Woken:
            return
        settled = replace(row, state="done", digest="", result=None) if happened else replace(row, state="free")
        self._effect.note(TURN_CLEARED, {"run": row.run_id, "key": row.key, "happened": happened}, settled)
        await execution.journal.commit()

    def _part(self, args: Json) -> str:
        by = self._rules.turns.by if self._rules.turns else ()
        if not by:
            return ""
        values = [value_of(name, args, self._execution.history.context) for name in by]
        if None in values:  # it could be about anything, so it waits for all
            return ""
        return digest_of(sorted(map(digest_of, values)))[:32]


def said_happened(decision: dict[str, Json]) -> bool:
    if not isinstance(decision.get("happened"), bool):
        raise InvalidValue("the answer did not say whether it happened")
    return bool(decision["happened"])


def _lanes(name: str, rules: WriteRules, effect: Effect) -> list[str]:
    """One for each gate, and one for the tool: a write in doubt then keeps its turn if either is renamed."""
    run = effect.execution.row
    if rules.turns:
        tools = [f"tool {each}" for each in dict.fromkeys([name, *rules.formerly])]
        return [f"{run.tenant}\n{lane}" for lane in [*tools, *(f"gate {gate}" for gate in rules.turns.gates)]]
    # One of a run's verified writes would change the evidence that another is judged by.
    return [f"{run.tenant}\nrun {run.number} {name}"] if rules.verify else []
