"""From a model's name to a GGUF file on this disk: found, downloaded, or converted once and kept."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from pathlib import Path

import httpx2
import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub import constants
from huggingface_hub import errors as hub_errors
from tqdm import tqdm  # type: ignore[import-untyped]

from corridor.errors import ModelError
from corridor.providers.local.convert import check_supported, convert

DEFAULT = "HuggingFaceTB/SmolLM3-3B"

# GGUF files from a model's publisher or from llama.cpp's makers, a third the size of the checkpoints.
_PUBLISHED = {
    DEFAULT: ("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": (
        "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF",
        "smollm2-1.7b-instruct-q4_k_m.gguf",
    ),
    "HuggingFaceTB/SmolLM2-360M-Instruct": (
        "HuggingFaceTB/SmolLM2-360M-Instruct-GGUF",
        "smollm2-360m-instruct-q8_0.gguf",
    ),
}
_FORMS = "local:PATH.gguf, local:OWNER/REPO/FILE.gguf, local:OWNER/REPO or local:OWNER/REPO:QUANT"
_RECIPE = 1  # raise it when `convert` writes other bytes, so that older conversions are not reused


def find_weights(name: str) -> Path:
    """The GGUF file for `name`. Whatever is already on this disk is used without touching the network."""
    name = name or DEFAULT
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if path.is_dir():
        return _from_folder(path)
    parts = name.split("/")
    is_gguf = name.lower().endswith(".gguf")
    if name.startswith((".", "~")) or path.is_absolute() or (len(parts) < 3 if is_gguf else len(parts) != 2):
        raise ModelError(f"there is no model file at {path.absolute()}. Name a model as {_FORMS}")
    try:
        if is_gguf:
            return _fetch("/".join(parts[:2]), "/".join(parts[2:]))
        return _from_repository(*name.split(":", 1))
    except hub_errors.HFValidationError as error:
        raise ModelError(f"{name!r} is no model name. Name a model as {_FORMS}") from error
    except (hub_errors.EntryNotFoundError, httpx2.HTTPError, hub_errors.OfflineModeIsEnabled) as error:
        raise ModelError(_why_not_downloaded(name, error)) from error


def _why_not_downloaded(name: str, error: BaseException) -> str:
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    if response is not None and response.status_code in (401, 403, 404):
        return (
            f"the model hub does not offer {name} (HTTP {response.status_code}). "
            f"Check the name, and set HF_TOKEN if the model is private or gated. Name a model as {_FORMS}"
        )
    return (
        f"cannot download {name}: the model hub cannot be reached, and the model is not in the cache. "
        "Check the network and HF_HUB_OFFLINE and try again, or name a file on this machine: local:PATH.gguf"
    )


def _from_folder(folder: Path) -> Path:
    if ready := sorted(folder.glob("*.gguf")):
        return folder / _choose([file.name for file in ready], "", str(folder))
    if not (folder / "config.json").is_file():
        raise ModelError(f"{folder} holds neither a GGUF file nor a checkpoint's config.json")
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.glob("*.*"))]
    digest = hashlib.sha256(repr((folder.resolve(), stamps)).encode()).hexdigest()[:16]
    return _convert_once(folder, _converted_path(f"folder-{digest}"))


def _from_repository(repository: str, quant: str = "") -> Path:
    converted = _converted_path(repository.replace("/", "--"))
    if not quant and converted.exists():
        return converted
    if not quant and repository in _PUBLISHED:
        try:
            return _fetch(*_PUBLISHED[repository])
        except (hub_errors.EntryNotFoundError, hub_errors.HfHubHTTPError):
            pass  # some mirrors carry only the checkpoint
    if quant or "gguf" in repository.lower():
        return _fetch(repository, _choose(_gguf_files(repository, quant), quant, repository))
    return _convert_once(_fetch_checkpoint(repository), converted)


def _gguf_files(repository: str, quant: str) -> list[str]:
    """The repository's GGUF files. Those in the cache come first, so that a model used once works offline."""
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    cached = [file.name for file in snapshots.glob("*/*.gguf") if quant.lower() in file.name.lower()]
    return cached or [file for file in hub.list_repo_files(repository) if file.endswith(".gguf")]


def _choose(files: list[str], quant: str, where: str) -> str:
    whole = sorted({file for file in files if "mmproj" not in file and "-of-0" not in file})
    for wanted in [quant] if quant else ["q4_k_m", "q4_0", "q8_0", ""]:
        fitting = [file for file in whole if file.lower().endswith(f"{wanted.lower()}.gguf")]
        if len(fitting) == 1:
            return fitting[0]
    raise ModelError(f"name one GGUF file of {where}, as local:{where}/FILE.gguf. It has: {', '.join(whole) or 'none'}")


def _fetch(repository: str, file: str) -> Path:
    cached = hub.try_to_load_from_cache(repository, file)
    return Path(cached if isinstance(cached, str) else hub.hf_hub_download(repository, file))


def _fetch_optional(repository: str, file: str) -> Path | None:
    try:
        return _fetch(repository, file)
    except (hub_errors.EntryNotFoundError, hub_errors.HfHubHTTPError):
        return None


def _fetch_checkpoint(repository: str) -> Path:
    config = _fetch(repository, "config.json")
    check_supported(json.loads(config.read_bytes()), repository)
    print(f"Fetching {repository}. This happens once.", file=sys.stderr)
    _fetch_optional(repository, "chat_template.jinja")
    index = _fetch_optional(repository, "model.safetensors.index.json")
    shards = set(json.loads(index.read_bytes())["weight_map"].values()) if index else {"model.safetensors"}
    for file in ["tokenizer.json", "tokenizer_config.json", *sorted(shards)]:
        _fetch(repository, file)
    return config.parent


def _converted_path(stem: str) -> Path:
    return Path(constants.HF_ASSETS_CACHE, "corridor", f"{stem}.{_RECIPE}.gguf")


def _convert_once(folder: Path, target: Path) -> Path:
    """`target` appears whole or not at all, and of several processes that want it, one converts."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_suffix(".partial")
    with FileLock(target.with_suffix(".lock")):
        if target.exists():
            return target
        try:
            with tqdm(desc="Converting to GGUF", unit=" tensors", mininterval=1, leave=False) as bar:

                def show(done: int, total: int) -> None:
                    bar.total = total
                    bar.update(done - bar.n)

                convert(folder, partial, show)
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(target)
        except (ValueError, KeyError, FileNotFoundError) as error:
            raise ModelError(
                f"cannot convert the checkpoint in {folder}: {error}. "
                "If it is damaged, delete it and fetch it again; or name a GGUF: local:OWNER/REPO/FILE.gguf"
            ) from error
        finally:
            partial.unlink(missing_ok=True)
    return target
