"""`Saga`: a flow whose writes are undone if it stops short. It only marks the journal; see `tools/undo.py`."""

from __future__ import annotations

from collections.abc import Sequence

from corridor.errors import UsageError
from corridor.events import SAGA_ENDED, SAGA_STARTED, SAGA_UNDOING
from corridor.flows.flow import Flow, In, Out, Part
from corridor.flows.front import Front
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.failures import decode_error
from corridor.kernel.run import Run, scope_of


class Saga(Front[In, Out]):
    """If `flow` fails, gives up or is cancelled, each of its writes that has an `undo=` is undone, newest first."""

    def __init__(self, name: str, flow: Flow[In, Out]) -> None:
        if not isinstance(flow, Flow):
            raise UsageError(f"Saga takes a name and a flow, as in Saga('order', place_order); got {flow!r}")
        super().__init__(name, flow, flow.output.annotation, flow.description, None)
        if name == flow.name:
            raise UsageError(f"the saga {name!r} needs a name other than its flow's")
        self.flow = flow
        self.input, self.output = flow.input, flow.output

    async def run(self, run: Run, input: In, /) -> Out:
        scope = scope_of(run)
        execution = scope.execution
        record = execution.history.records[scope.path]
        for undoing in record.marked(SAGA_UNDOING):  # it is never resumed
            scope.skip_the_rest()
            raise decode_error(undoing.data["error"], scope.path)
        if not record.marked(SAGA_STARTED):
            execution.note(SAGA_STARTED, scope.path, {})
        output = await run.call(self.flow, input)
        scope.check_open()
        if scope.path and not record.marked(SAGA_ENDED):  # one that is the whole run ends with it
            execution.note(SAGA_ENDED, scope.path, {})
        return output

    def parts(self) -> Sequence[Part]:
        return [self.flow]

    def describe(self) -> Structure[Part]:
        name = self.flow.name
        return Structure((Node(name, self.flow),), (Edge(START, name, pipes=True), Edge(name, END, pipes=True)))
