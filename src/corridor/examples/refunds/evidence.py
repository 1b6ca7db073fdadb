"""Money moves only on evidence: the customer's own words make the request, and nothing takes it back."""

from __future__ import annotations

from corridor import Run
from corridor.examples.refunds.asking import may_ask, may_take_back
from corridor.examples.refunds.passages import sentences
from corridor.examples.refunds.policy import Request

OWN_WORDS = "own_words"  # the patch: a run that an earlier release took past this point carries on as it began


async def in_own_words(run: Run, text: str, request: Request) -> bool:
    """Whether the customer did make `request`. No gate can catch a refund that nobody asked for."""
    if not await run.patched(OWN_WORDS):
        return True
    own = sentences(text)
    asking = next((sentence for sentence in own if may_ask(sentence, request)), None)
    if asking is None or may_take_back(" ".join(own), request):
        return False
    run.note("evidence", request=request, words=asking)
    return True
