"""A sentence model on this machine, through onnxruntime."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corridor.errors import ModelError
from corridor.kernel.failures import describe
from corridor.memory.embedding import Embedder
from corridor.providers.wire import whole_text
from corridor.threads import in_thread

MAX_TOKENS = 256  # what MiniLM was trained to read
BATCH = 32
_FILES = ("onnx/model.onnx", "tokenizer.json")


class OnnxEmbedder(Embedder):
    """It uses one thread, so that recall does not take the machine from the runs around it."""

    def __init__(self, source: str) -> None:
        self.name = f"local:{source}"
        self._source = source
        self._loaded: tuple[Any, Any] | None = None
        self._lock = threading.Lock()

    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        return await in_thread(lambda: self._embed(texts))  # type: ignore[no-any-return]

    def _embed(self, texts: Sequence[str]) -> list[Any]:
        import numpy as np

        with self._lock:
            session, tokenizer = self._loaded = self._loaded or self._load()
            ids = [tokenizer.encode(whole_text(text)).ids for text in texts]
            wanted = [given.name for given in session.get_inputs()]
            vectors: dict[int, Any] = {}
            by_length = sorted(range(len(ids)), key=lambda index: len(ids[index]))  # so that little is padding
            for start in range(0, len(ids), BATCH):
                batch = by_length[start : start + BATCH]
                tokens = np.zeros((len(batch), len(ids[batch[-1]])), np.int64)
                mask = np.zeros_like(tokens)
                for row, index in enumerate(batch):
                    tokens[row, : len(ids[index])] = ids[index]
                    mask[row, : len(ids[index])] = 1
                inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(tokens)}
                states = session.run(None, {name: inputs[name] for name in wanted})[0]
                means = (states * mask[:, :, None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
                vectors.update(zip(batch, means, strict=True))
        return [vectors[index] for index in range(len(ids))]

    def _load(self) -> tuple[Any, Any]:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            weights, vocabulary = map(self._find, _FILES)
            tokenizer = Tokenizer.from_file(vocabulary)
            tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
            return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"]), tokenizer.compile()
        except Exception as error:  # the hub, the tokenizer and onnxruntime share no base class
            raise ModelError(
                f"cannot load the embeddings {self.name} ({describe(error)[:200]}). Check the name and the network, "
                f"or give 'local:FOLDER' with a folder that holds {' and '.join(_FILES)}"
            ) from error

    def _find(self, file: str) -> str:
        """What is on this disk already is used without touching the network."""
        folder = Path(self._source).expanduser()
        if folder.is_dir() or folder.is_absolute() or self._source.startswith("."):
            return str(folder / file)
        import huggingface_hub as hub

        cached = hub.try_to_load_from_cache(self._source, file)
        return cached if isinstance(cached, str) else str(hub.hf_hub_download(self._source, file))
