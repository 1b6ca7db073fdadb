"""Real kills, one for each state that a crash can leave behind."""

import itertools
import signal

from tests.support import Child, Ledger


async def kill_in_every_state(scenario, tmp_path):
    """As `kill_everywhere`, in half the kills.

    A kill just after one commit leaves what a kill just before the next does, unless the ledger grew between them.
    """

    async def killed_at(boundary):
        folder = tmp_path / f"kill-{boundary}"
        folder.mkdir()
        code = await Child(scenario, folder, kill_at=boundary).exit_code()
        assert code in (0, -signal.SIGKILL)
        return folder, code != 0

    paid = []
    for before_a_commit in itertools.count(0, 2):
        folder, killed = await killed_at(before_a_commit)
        if not killed:
            assert before_a_commit > 2, "the scenario never reached the store"
            yield folder  # as after the last commit
            return
        if (lines := Ledger(folder).lines) != paid:
            paid = lines
            yield (await killed_at(before_a_commit - 1))[0]
        yield folder
