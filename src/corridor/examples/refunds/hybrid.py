"""The hybrid design: code owns the order of steps, and a bounded loop owns the investigation.

intake → what is asked → which invoice → policy → second reading → approval → refund → reply or escalation
"""

from __future__ import annotations

from corridor import Budget, Flow, Run, flow
from corridor.examples.refunds.investigation import investigator, rule
from corridor.examples.refunds.outcomes import Resolution, safety_net, settle
from corridor.examples.refunds.policy import Verdict
from corridor.examples.refunds.reading import asks_for_more, confirms, quoted, read_request
from corridor.examples.refunds.tools import check_policy, escalate, refund, send_reply
from corridor.models import Model


def build(model: Model) -> Flow[str, Resolution]:
    investigate = investigator(model)

    @flow(budget=Budget(steps=12), uses=[check_policy, refund, send_reply, escalate])
    async def hybrid(run: Run, text: str) -> Resolution:
        """Handle one support ticket."""
        async with safety_net(run):
            request = await read_request(run, model, text)
            if request is None:
                return await settle(run, Verdict("unclear"))
            finding = await run.call(investigate, quoted(text))
            ruling = await rule(run, text, request, finding)
            if ruling.verdict.action == "escalate":
                return await settle(run, ruling.verdict)
            if not await confirms(run, model, text):
                return await settle(run, Verdict("unclear"))
            return await settle(run, ruling.verdict, more=ruling.more or await asks_for_more(run, model, text))

    return hybrid
