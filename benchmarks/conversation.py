"""What a message costs as one conversation grows to 1,000 of them.

python benchmarks/conversation.py [--window 500 16000]

The model is scripted, so the times are the runtime's alone. Each figure is the mean of the ten messages up to there.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from corridor import Agent, App, Conversation
from corridor.testing import ScriptedModel

STORED = "SELECT (SELECT sum(length(payload)) FROM events) + (SELECT sum(length(messages)) FROM entity_turns)"
MARKS = (10, 100, 500, 1000)


async def measure(window, folder):
    model = ScriptedModel(lambda _: "Thank you. I have noted that, and will look into it today.")
    chat = Conversation("chat", Agent("assistant", model=model), window=window)
    async with App([chat], Path(folder, f"{window}.db")) as app:
        sql, tokens, cpu, before = app.runtime.store.sql, [], [], 0
        for number in range(1, MARKS[-1] + 1):
            started = time.process_time()
            result = await app.run(chat, f"This is message {number:04}, about my order.", context={"entity": "one"})
            cpu.append(time.process_time() - started)
            tokens.append(result.usage.input_tokens)
            if number + 10 in MARKS:
                [(before,)] = await sql.read(STORED)
            if number in MARKS:
                [(stored,)] = await sql.read(STORED)
                print(
                    f"window={window} message={number} input_tokens={statistics.mean(tokens[-10:]):.0f} "
                    f"cpu_ms={statistics.mean(cpu[-10:]) * 1000:.1f} payload_bytes={(stored - before) / 10:.0f} "
                    f"load_average={os.getloadavg()[0]:.1f}"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--window", type=int, nargs="+", default=[500, 16_000])
    with tempfile.TemporaryDirectory() as scratch:
        for size in parser.parse_args().window:
            asyncio.run(measure(size, scratch))
