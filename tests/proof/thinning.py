"""Fewer schedules, for the many shipped applications that are simulated whole.

Three schedules in four strike a commit, in one of four ways. Thinned, each commit is struck in one, in rotation.
Every fault of a tool, a model, a person or an event is still tried.
"""

from corridor.proof.simulate.search import Search

AT_A_COMMIT = ("crash-before", "crash-after", "cancel", "spent")


def thin(monkeypatch):
    follow = Search._follow

    def follow_some(search, schedule):
        last = schedule[-1]
        if len(schedule) > 1 or last.kind not in AT_A_COMMIT or last.kind == AT_A_COMMIT[last.n % 4]:
            follow(search, schedule)

    monkeypatch.setattr(Search, "_follow", follow_some)
