"""A conversation with a team, which remembers who had the customer."""

import pytest

from corridor import Agent, Conversation, Handoff, Supervisor, Swarm, UsageError, allow, deny, tool
from corridor.memory import Archive, Memory
from corridor.models.messages import ToolResult, User
from corridor.shapes.handoff import task_only
from corridor.shapes.supervisor import Worker
from corridor.testing import use
from tests.memory.chats import ANA, BO, approve_all, pay, said, watched


@tool.read
async def balance() -> str:
    return "BALANCE-42"


class Desk:
    """Each member hands on to the one that a message names, and otherwise answers it under its own name."""

    def __init__(self, kind, *, front=None, billing=None, chat=None, **options):
        self.prompts = {name: [] for name in ("front", "billing", "tech", "human")}
        self.heard = []
        front = self._member("front", **front or {})
        billing = self._member("billing", tools=[balance, pay], **billing or {})
        tech, human = self._member("tech"), self._member("human")
        if kind is Handoff:
            team = Handoff("desk", [billing, tech], router=front, fallback=human, **options)
        elif kind is Swarm:
            team = Swarm("desk", [front, billing, tech], human, **options)
        else:
            about = {"does": "Helps", "returns": "Text", "does_not": "Guess", "handoff": True}
            shown = options.pop("context_filter", {})
            workers = [Worker(one, **about, context_filter=shown.get(one.name)) for one in (billing, tech)]
            team = Supervisor("desk", workers, lead=front, **options)
        self.chat = Conversation("chat", team, **chat or {})

    def _member(self, name, **options):
        def script(prompt):
            self.heard.append(name)
            message = [m.text for m in prompt.messages if isinstance(m, User) and m.text.startswith(">")][-1]
            offered = [spec.name for spec in prompt.tools]
            for other in ("billing", "tech", "human"):
                if other in message and other != name:
                    transfer = f"transfer_to_{other}"
                    return use(transfer if transfer in offered else "transfer_to_front", reason="not mine")
            if isinstance(prompt.messages[-1], ToolResult):
                return f"{name} is done"
            if "balance" in message:
                return use("balance")
            return use("pay", cents=5) if "pay" in message else f"{name} here"

        return Agent(name, model=watched(script, self.prompts[name]), **options)

    def shown_to(self, name):
        return "\n".join(message.text for message in self.prompts[name][-1])


teams = pytest.mark.parametrize("kind", [Handoff, Swarm, Supervisor])


@teams
async def test_the_next_message_goes_to_whoever_answered_last(open_app, kind):
    first = Desk(kind)
    assert (await open_app(first.chat).run("chat", "> billing, my balance", context=ANA)).output == "billing is done"

    desk = Desk(kind)
    app = open_app(desk.chat)
    assert (await app.run("chat", "> thanks", context=ANA)).output == "billing here"
    assert desk.heard == ["billing"]
    assert desk.shown_to("billing") == "> billing, my balance\n\nBALANCE-42\nbilling is done\n> thanks"

    assert (await app.run("chat", "> now tech", context=ANA)).output == "tech here"
    assert "BALANCE-42" in desk.shown_to("tech")
    assert (await app.run("chat", "> and again", context=ANA)).output == "tech here"
    assert (await app.run("chat", "> back to billing", context=ANA)).output == "billing here"

    desk.heard.clear()
    await app.run("chat", "> tech", context=BO)
    assert desk.heard == ["front", "tech"]
    assert "BALANCE" not in desk.shown_to("tech")


@teams
async def test_a_turn_that_waited_is_kept_once_with_its_owner(make_app, kind):
    app = make_app(Desk(kind).chat)
    assert (await app.run("chat", "> billing, pay", context=ANA, id="r")).status == "waiting"
    await approve_all(app)
    desk = Desk(kind)
    app = make_app(desk.chat)
    assert (await app.resume("r")).output == "billing is done"
    assert (await app.run("chat", "> well?", context=ANA)).output == "billing here"
    assert desk.shown_to("billing").count("paid 5") == 1


@teams
async def test_a_context_filter_holds_for_earlier_turns(make_app, kind):
    desk = Desk(kind, context_filter={"tech": task_only})
    app = make_app(desk.chat)
    for message in ("> billing, my balance", "> tech", "> more"):
        await app.run("chat", message, context=ANA)
    assert desk.shown_to("tech") == "> billing, my balance\n> tech\ntech here\n> more"


@teams
async def test_input_checks_hold_for_every_message_and_keep_it_out_of_the_history(make_app, kind):
    def refuses(word):
        return {"input_checks": [lambda text: deny("no") if word in text else allow()]}

    desk = Desk(kind, front=refuses("rude"), billing=refuses("sly"))
    app = make_app(desk.chat)
    await app.run("chat", "> billing", context=ANA)
    assert (await app.run("chat", "> rude", context=ANA)).status == "gave_up"
    assert await said(Archive(app)) == ["> billing"]
    await app.run("chat", "> sly", context=ANA)
    assert (await app.run("chat", "> billing again", context=ANA)).output == "billing here"
    assert "sly" not in desk.shown_to("billing")


@pytest.mark.parametrize("kind", [Handoff, Swarm])
async def test_a_fallback_does_not_keep_the_customer(make_app, kind):
    app = make_app(Desk(kind).chat)
    assert (await app.run("chat", "> a human", context=ANA)).output == "human here"
    assert (await app.run("chat", "> tech", context=ANA)).output == "tech here"


async def test_the_completion_check_holds_for_a_worker_that_kept_the_customer(make_app):
    judged = []
    app = make_app(Desk(Supervisor, complete=lambda it: judged.append(it.answer) or allow(), detailed=True).chat)
    await app.run("chat", "> tech", context=ANA)
    assert (await app.run("chat", "> more", context=ANA)).output.answer == "tech here"
    assert judged == ["tech here"] * 2
    assert (await Archive(app).turns("ana"))[0].messages[-1].text == "tech here"


async def test_a_member_that_has_left_the_team_is_passed_over(make_app):
    await make_app(Desk(Swarm).chat).run("chat", "> tech", context=ANA)
    prompts = []
    other = Agent("other", model=watched(lambda _: "other here", prompts))
    chat = Conversation("chat", Swarm("desk", [other], fallback="other"))
    assert (await make_app(chat).run(chat, "> more", context=ANA)).output == "other here"
    assert "tech here" in prompts[-1][1].text


async def test_members_get_the_conversations_memory(make_app):
    offered = []
    helper = Agent("helper", model=watched(lambda prompt: offered.extend(prompt.tools) or "ok", []))
    chat = Conversation("chat", Swarm("desk", [helper], fallback="helper"), memory=Memory(embeddings=None))
    await make_app(chat).run(chat, "hi", context=ANA)
    assert {"recall", "remember", "forget"} <= {spec.name for spec in offered}


def test_any_other_flow_is_refused():
    with pytest.raises(UsageError, match="a Handoff, a Swarm or a Supervisor"):
        Conversation("outer", Desk(Swarm).chat)
