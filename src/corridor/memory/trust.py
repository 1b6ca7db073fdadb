"""`Trust`: a gate that asks for review less often as reviewers keep agreeing."""

from __future__ import annotations

from typing import Any

from corridor.errors import UsageError
from corridor.events import name_in
from corridor.kernel.run import scope_of
from corridor.memory import levels
from corridor.memory.levels import Level, Policy, check_level
from corridor.memory.place import label
from corridor.memory.tables import memory_sql, trust
from corridor.store.portable import key_of
from corridor.tools.call import Call, run_of, write_path_of
from corridor.tools.decisions import Decision, allow, ask
from corridor.tools.gates import built_in
from corridor.values.counts import check_count


class Trust:
    """Put `.gate` in a write's `gates`, or `.check` in an agent's `output_checks`. Each tenant earns its own level.

    It only ever allows or asks, so any other gate's denial or request for review still stands.

    Args:
        name: What the history is kept under. Change it when the tool or the agent changes enough to start again.
        ceiling: The highest level that it may reach. An operator can set a lower one.
        promote_after: Approvals in a row that lead from `review` to `sampled`, and from there to `automatic`.
        sample: The share of calls that are reviewed at `sampled`.
    """

    def __init__(
        self, name: str, *, ceiling: Level = "sampled", promote_after: tuple[int, int] = (20, 20), sample: float = 0.2
    ) -> None:
        self.name = label(name, "the name of a Trust")
        if not isinstance(promote_after, tuple | list) or len(promote_after) != 2:
            raise UsageError(f"promote_after= takes two numbers of approvals, as in (20, 20); got {promote_after!r}")
        if type(sample) not in (int, float) or not 0 < sample <= 1:
            raise UsageError(f"sample= must be a share above 0 and at most 1, such as 0.2; got {sample!r}")
        first, second = (check_count(number, 1, "each of promote_after") for number in promote_after)
        self._policy = Policy(check_level(ceiling, "ceiling="), first, second, float(sample))

    @built_in
    async def gate(self, call: Call, /, **arguments: Any) -> Decision:
        """Asks a person about a write, unless the level lets it through."""
        if (path := write_path_of(call)) is None:
            raise UsageError(f"{self.name}: .gate goes in a write's gates=. For an agent's output, use .check")
        return await self._consult(call, path)

    async def check(self, call: Call, value: Any) -> Decision:
        """The same for an agent's answer."""
        if write_path_of(call) is not None:
            raise UsageError(f"{self.name}: .check goes in an agent's output_checks=. For a write, use .gate")
        # A review, if any check asks for one, is the next in this scope.
        scope = scope_of(run_of(call))
        record = scope.execution.history.records.get(scope.path)
        reviews = sum(name_in(child.path) == "approval" for child in record.children) if record else 0
        return await self._consult(call, f"{scope.path}/approval#{reviews}")

    async def _consult(self, call: Call, path: str) -> Decision:
        execution = scope_of(run_of(call)).execution
        sql, run = memory_sql(execution.store), execution.row
        state = await levels.configure(sql, run.tenant, self.name, self._policy, execution.clock())
        if run.parent is None:  # what a reviewer says of an experiment is no record of real work
            await trust.watch(sql, run.tenant, self.name, run.number, path)
        if state.level == "automatic":
            return allow(f"trust in {self.name} is automatic")
        topic = f"trust in {self.name}"  # an approval must outlast the promotion that it earns
        if state.level == "review":
            return ask(f"trust in {self.name} is at 'review', so a person sees each one", topic=topic)
        # The draw is fixed by the place, so asking again changes nothing; and salted, so that no caller can foresee it.
        if int(key_of(state.salt, run.number, path), 16) < state.sample * 16**32:
            return ask(f"trust in {self.name} is at 'sampled', and this one was drawn for review", topic=topic)
        return allow(f"trust in {self.name} is at 'sampled', and this one was not drawn")
