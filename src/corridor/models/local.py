"""The embedded model: llama.cpp on this machine's processor, with no key, compiler or torch."""

from corridor.providers.local.model import LocalModel

__all__ = ["LocalModel"]
