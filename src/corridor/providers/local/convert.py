"""Turn a Llama-shaped safetensors checkpoint into a GGUF file, with numpy alone."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from corridor.errors import ModelError

Quant = gguf.GGMLQuantizationType
Floats = NDArray[np.float32]

# A checkpoint's `model_type`, and llama.cpp's name for it.
_ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "granite": gguf.MODEL_ARCH.GRANITE,
    "smollm3": gguf.MODEL_ARCH.SMOLLM3,
}
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_SMALL = 1_000_000_000  # below this many weights, four bits cost too much accuracy and save little
_ROWS = 256  # converted at a time, which bounds memory


@dataclass(frozen=True, slots=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]


def check_supported(config: dict[str, Any], name: str) -> None:
    """Refuse, before gigabytes are downloaded, a checkpoint that would convert into nonsense."""
    kind = config.get("model_type")
    special = [key for key in ("rope_scaling", "quantization_config", "attention_bias") if config.get(key)]
    if kind not in _ARCHITECTURES or special:
        what = f"uses {special[0]}" if kind in _ARCHITECTURES else f"is a {kind!r} model"
        raise ModelError(f"{name} {what}, which cannot be converted here. Name a GGUF: local:OWNER/REPO/FILE.gguf")


def convert(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    """Write the checkpoint in `folder` to `target`. `on_progress` is given the tensors done and their total."""
    config = json.loads((folder / "config.json").read_bytes())
    check_supported(config, str(folder))
    architecture = _ARCHITECTURES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [tensor for file in sorted(folder.glob("*.safetensors")) for tensor in _tensors(file)]
    if not tensors:
        raise ValueError("it holds no safetensors weights")
    small = sum(math.prod(tensor.shape) for tensor in tensors) < _SMALL

    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    try:
        _describe_model(writer, config)
        _describe_tokenizer(writer, folder, config)
        for tensor in tensors:
            name = names.get_name(tensor.name, try_suffixes=(".weight",))
            if name is None:
                raise ValueError(f"unknown tensor {tensor.name}")
            quant = _quant(tensor, small)
            shape = gguf.quant_shape_to_byte_shape(tensor.shape, quant)
            writer.add_tensor_info(name, shape, np.dtype(np.uint8), math.prod(shape), raw_dtype=quant)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors, 1):
            writer.write_tensor_data(_quantized(tensor, _quant(tensor, small), config))
            on_progress(done, len(tensors))
    finally:
        writer.close()


def _tensors(file: Path) -> Iterator[_Tensor]:
    with file.open("rb") as stream:
        length = int.from_bytes(stream.read(8), "little")
        if length > file.stat().st_size:
            raise ValueError(f"{file.name} is no safetensors file")
        header = json.loads(stream.read(length))
    for name, entry in header.items():
        if name != "__metadata__":
            yield _Tensor(name, file, 8 + length + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))


def _quant(tensor: _Tensor, small: bool) -> Quant:
    if len(tensor.shape) == 1 or tensor.shape[-1] % 32:
        return Quant.F32
    sensitive = any(part in tensor.name for part in ("embed_tokens", "lm_head", "k_proj", "v_proj"))
    return Quant.Q8_0 if small or sensitive else Quant.Q4_0


def _quantized(tensor: _Tensor, quant: Quant, config: dict[str, Any]) -> NDArray[Any]:
    stored = np.memmap(tensor.file, _STORED_AS[tensor.dtype], "r", tensor.offset, tensor.shape)
    if len(tensor.shape) == 1:
        return _floats(stored)
    order = np.arange(tensor.shape[0])
    if "q_proj" in tensor.name:
        order = _interleaved(order, config["num_attention_heads"])
    elif "k_proj" in tensor.name:
        order = _interleaved(order, config.get("num_key_value_heads") or config["num_attention_heads"])
    blocks = [order[start : start + _ROWS] for start in range(0, len(order), _ROWS)]
    return np.concatenate([gguf.quantize(_floats(stored[rows]), quant) for rows in blocks])


def _interleaved(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """A checkpoint rotates a head's first half against its second; llama.cpp rotates neighbouring pairs."""
    return rows.reshape(heads, 2, -1).swapaxes(1, 2).reshape(-1)


def _floats(stored: NDArray[Any]) -> Floats:
    if stored.dtype == np.uint16:  # bfloat16, which numpy lacks, is the upper half of a float32
        return (np.asarray(stored, np.uint32) << 16).view(np.float32)
    return np.array(stored, np.float32)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{index}]" for index in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_word_splitter(tokenizer))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=len(tokens))
    special.add_special_token["bos"] = False  # the chat template writes it, where the model has one
    special.add_to_gguf(writer, quiet=True)


def _word_splitter(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the way that this tokenizer cuts text into words."""
    first = tokenizer.get("pre_tokenizer") or {}
    steps = first.get("pretokenizers", [first])
    kinds = [step.get("type") for step in steps]
    if kinds == ["Digits", "ByteLevel"]:
        return "smollm"
    if kinds == ["ByteLevel"]:
        return "gpt-2"
    if kinds == ["Split", "ByteLevel"] and r"\p{N}{1,3}" in steps[0]["pattern"].get("Regex", ""):
        return "llama-bpe"
    raise ValueError("its tokenizer is of a kind that is not supported")
