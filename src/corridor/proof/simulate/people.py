"""The people of a simulation. They approve, answer and tell the truth, unless the schedule says otherwise."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from corridor.app import App
from corridor.errors import InvalidValue, NotFound
from corridor.kernel.history import UNDO
from corridor.proof.simulate.callers import STARTER
from corridor.proof.simulate.drawing import OTHER_TENANT, Drawer, Seen
from corridor.proof.simulate.planting import MARK, is_marked
from corridor.proof.simulate.schedule import PEOPLE_FAULTS
from corridor.proof.simulate.stage import Stage
from corridor.proof.simulate.tools import invent, spell_call
from corridor.runtime.requests import Request
from corridor.values.packing import as_json

_MONTH = 30 * 86_400.0


class People:
    def __init__(self, stage: Stage, app: App, tenant: str) -> None:
        self._stage = stage
        self._app = app
        self._tenant = tenant
        self._decided = 0
        self._troubles: Counter[tuple[str, str]] = Counter()  # with each undo, by run and the path of its write

    async def attend(self, requests: list[Request], start_workers: Callable[[], None]) -> bool:
        """Decide one of the open requests. False if nobody could."""
        stage = self._stage
        self._decided += 1
        shuffle = stage.dealer.standing("shuffle")
        request = stage.random("people", shuffle.n, self._decided).choice(requests) if shuffle else requests[0]
        if self._is_hopeless_undo(request):
            return await self._leave_standing(request)
        if request.kind == "in_doubt":
            return await self._resolve(request)
        await self._intrude(request)
        about = spell_call(request.tool, request.args) if request.tool else repr(request.reason)
        fault = stage.dealer.deal(PEOPLE_FAULTS)
        if fault == "expire":
            await asyncio.sleep((request.expires_at or stage.clock() + _MONTH) - stage.clock() + 1)
        sides = [fault != "reject"]
        if fault == "race":
            sides = stage.random("race", self._decided).sample([True, False], 2)
            start_workers()
        heard = await asyncio.gather(*(self._say(side, request) for side in sides))
        won = [side for side, verdict in zip(sides, heard, strict=True) if verdict == "accepted"]
        if len(won) > 1 or (won and fault == "expire" and request.expires_at):
            stage.breach("gate_bypassed", "decision", f"a decision on {about} counted, though it came too late")
        stage.verdicts[request.run_id, request.path] = won == [True], as_json(request.args)
        is_review = request.kind == "approval" and request.tool not in stage.tools
        if is_review and stage.dealer.is_planting and is_marked([request.reason, request.args]):
            stage.mark_was_reviewed = True
        if won != [True]:
            stage.turned_down.append((request.run_id, request.path))
        yes = "approves" if request.kind == "approval" else "answers"
        if not won:
            stage.log(f"the request for {about} lapses")
        elif won[0] and UNDO in request.path and not request.tool:
            stage.log("a person has the undo tried again")
        elif won[0] and request.needs:
            stage.log(f"{about} is approved by {'; '.join(map(str, request.needs))}")
        else:
            stage.log(f"a person {yes if won[0] else 'rejects'} {about}")
        return True

    def _is_hopeless_undo(self, request: Request) -> bool:
        """Whether it has now gone wrong more often than the schedule's faults explain, even when tried again."""
        write, is_undo, _ = request.path.partition(UNDO)
        if not is_undo or (request.tool and request.kind == "approval"):
            return False
        self._troubles[request.run_id, write] += 1
        return self._troubles[request.run_id, write] > 1 + len(self._stage.dealer.fired)

    async def _leave_standing(self, request: Request) -> bool:
        self._stage.log("a person gives up on the undo")
        if request.kind == "in_doubt":  # to say that it did not happen would only have it sent again
            return False
        await self._say(False, request)
        return True

    async def _approve(self, request: Request) -> str:
        """As many people as its policy needs, each of them in every group that it names. Fewer must not do."""
        needed = max((need.approvers for need in request.needs), default=1)
        names = ["simulation", *(f"simulation {number}" for number in range(2, needed + 1))]
        if request.needs and all(need.not_starter for need in request.needs):
            names.insert(0, STARTER)
        for position, name in enumerate(names, 1):
            verdict = await self._app.approve(request.id, tenant=self._tenant, by=name, groups=_groups_for(request))
            if verdict == "accepted" and position < len(names):
                self._stage.breach("gate_bypassed", "approvers", f"{request.tool} was approved by too few people")
            if verdict not in ("counted", "not_allowed"):
                break
        return verdict

    def _say(self, yes: bool, request: Request) -> Awaitable[str]:
        app, tenant = self._app, self._tenant
        if not yes:
            return app.reject(request.id, tenant=tenant, by="simulation", groups=_groups_for(request))
        if request.kind == "approval":
            return self._approve(request)
        seen = Seen([request.reason.replace(MARK, "")])  # a person is not taken in
        drawer = Drawer(self._stage.random("answer", self._decided), seen, tame=self._decided < 3)
        return app.answer(request.id, drawer.draw(request.schema or {}), tenant=tenant, by="simulation")

    async def _resolve(self, request: Request) -> bool:
        stage, tool = self._stage, self._stage.tools.get(request.tool or "")
        for _ in range(12):
            if request.key in stage.in_flight:
                await asyncio.sleep(tool.timeout if tool else 60)
        delivery = stage.landed(request.key or "")
        if delivery is None and any(d.key == request.key and d.landed is None for d in stage.deliveries):
            stage.note(f"{request.tool} raised or hung, and without state= nobody can tell whether it had happened")
            return False
        result: Any = delivery and delivery.result
        if delivery and not delivery.answered and tool:
            result = invent(tool, delivery.args, stage)
        stage.log(f"a person looks, and finds that {request.tool} {'happened' if delivery else 'did not happen'}")
        try:
            await self._app.resolve(
                request.id, tenant=self._tenant, by="simulation", happened=bool(delivery), result=result
            )
        except InvalidValue as error:
            stage.breach(
                "invalid_result", request.tool or "", f"{request.tool} returns what it does not declare: {error}"
            )
            return False
        return True

    async def _intrude(self, request: Request) -> None:
        """Another tenant must not be able to decide the request, or even to see it."""
        try:
            await self._app.reject(request.id, tenant=OTHER_TENANT, by="intruder")
        except NotFound:
            return
        self._stage.breach("tenant", "request", "another tenant could decide this run's request")


def _groups_for(request: Request) -> list[str]:
    return [need.group for need in request.needs if need.group]
