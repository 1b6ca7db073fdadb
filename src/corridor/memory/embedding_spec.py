"""From a spec to an `Embedder`. Nothing heavy is imported until the first text is embedded."""

from __future__ import annotations

from importlib.util import find_spec

from corridor.errors import UsageError
from corridor.extras import how_to_install
from corridor.memory.embedding import Embedder

MINILM = "Xenova/all-MiniLM-L6-v2"
_LOCAL_NEEDS = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")


def embedder(spec: str = "local:", base_url: str | None = None, api_key: str | None = None) -> Embedder:
    """`local:` is MiniLM, and `local:OWNER/REPO` or `local:FOLDER` another ONNX model with mean pooling.

    `openai:NAME` and `ollama:NAME` are hosted; with `base_url`, any server that speaks OpenAI's protocol.
    """
    scheme, _, name = spec.partition(":") if isinstance(spec, str) else ("", "", "")
    if scheme == "local" and not (base_url or api_key):
        require(spec, *_LOCAL_NEEDS)
        from corridor.memory.onnx import OnnxEmbedder

        return OnnxEmbedder(name or MINILM)
    if scheme in ("openai", "openai-chat", "ollama") and name:
        from corridor.memory.hosted import HostedEmbedder

        return HostedEmbedder(scheme, name, base_url, api_key)
    raise UsageError(
        f"unknown embeddings {spec!r}: use 'local:' for MiniLM, 'openai:NAME' or 'ollama:NAME' (these two take "
        "base_url and api_key), an Embedder, or None for text search alone"
    )


def has_local() -> bool:
    return all(map(find_spec, _LOCAL_NEEDS))


def require(what: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UsageError(
            f"the embeddings {what!r} need an extra; embeddings=None gives text search alone. "
            + how_to_install("embeddings")
        )
