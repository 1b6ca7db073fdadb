"""The engine's process: it finds the weights, then serves them for as long as its standard input stays open.

Settings come as one JSON line on standard input, which keeps the key out of the process list. One JSON line goes back
on standard output: `{"url": ...}` or `{"error": ...}`.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from corridor.errors import ModelError
from corridor.extras import how_to_install


def main() -> None:
    settings = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_exit_with_parent).start()
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not be taken for the report
    try:
        server = _start(settings)
        outcome = {"url": server.listening_address}
    except ModelError as error:
        outcome = {"error": error.reason}
    except ImportError as error:
        outcome = {"error": f"the embedded model cannot be imported ({error}). {how_to_install('local')}"}
    except Exception as error:
        outcome = {"error": f"cannot prepare the embedded model: {type(error).__name__}: {error}"}
    print(json.dumps(outcome), file=report, flush=True)
    threading.Event().wait()


def _exit_with_parent() -> None:
    # The pipe closes however the parent ends, SIGKILL included, so no engine is ever left holding gigabytes.
    while os.read(0, 1024):
        pass
    os._exit(0)


def _start(settings: dict[str, Any]) -> Any:
    import xllamacpp  # type: ignore[import-untyped]

    from corridor.providers.local.template import tool_aware_template
    from corridor.providers.local.weights import find_weights

    weights = find_weights(settings["name"])
    params = xllamacpp.CommonParams()
    params.model.path = str(weights)
    params.chat_template = tool_aware_template(weights)
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [settings["key"]]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = 1
    params.warmup = False
    params.n_ctx = settings["context"]
    params.n_batch = 256  # a cancelled call is noticed between batches
    params.n_parallel = 1
    params.cache_ram_mib = 2048  # prompts that take turns in the one slot keep their prefixes here
    params.slot_prompt_similarity = 0.0  # or a shared first line would count as a hit, and evict a long prefix
    params.cpuparams.n_threads = settings["threads"]
    params.cpuparams_batch.n_threads = settings["threads"]

    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 1)  # progress bars are over, and llama.cpp's log is not for the user's terminal
        os.dup2(log.fileno(), 2)
        try:
            return xllamacpp.Server(params)
        except Exception as error:
            log.seek(0)
            raise ModelError(_why_not_loaded(weights, log.read().decode(errors="replace"))) from error


def _why_not_loaded(weights: Path, log: str) -> str:
    causes = [line.rpartition(": ")[2] for line in log.splitlines() if line.strip()]
    cause = f" ({causes[0]})" if causes else ""
    return (
        f"cannot load {weights}{cause}. It is damaged, is no GGUF model, or needs more memory than is free. "
        "If it is damaged, delete it: a model from the hub is then fetched again"
    )


if __name__ == "__main__":
    main()
