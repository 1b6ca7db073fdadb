"""Binding a method under `@tool.read` or `@tool.write`, and the methods that its options name, to an instance."""

from __future__ import annotations

import functools
import inspect
import types
from typing import Any


def is_method(function: Any) -> bool:
    """Whether it was defined in a class, and still needs its `self` or `cls`."""
    if isinstance(function, classmethod):
        return True
    if not inspect.isfunction(function):
        return False
    owner = function.__qualname__.rpartition(".")[0]
    in_class = bool(owner) and not owner.endswith("<locals>")
    return in_class and next(iter(inspect.signature(function).parameters), "") in ("self", "cls")


def bound_to(instance: object, option: Any) -> Any:
    """A tool's function or option, with `instance` for the `self` of each method in it: a gate, say, or `reconcile`."""
    if type(option) is list or type(option) is tuple:
        return [bound_to(instance, each) for each in option]
    if isinstance(option, functools.partial) and is_method(option.func):
        return functools.partial(bound_to(instance, option.func), *option.args, **option.keywords)
    if isinstance(option, classmethod):
        return types.MethodType(option.__func__, instance if isinstance(instance, type) else type(instance))
    if is_method(option):
        return types.MethodType(option, instance)
    return option.of(instance) if hasattr(option, "of") and hasattr(option, "invoke") else option
