"""Importing the user's app. Call it before the event loop starts, as a module may run one of its own."""

from __future__ import annotations

import difflib
import importlib
import importlib.util
import inspect
import operator
import os
import sys
import sysconfig
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import corridor
from corridor.app import App
from corridor.cli import output
from corridor.errors import UsageError
from corridor.flows.flow import Flow
from corridor.kernel.failures import describe
from corridor.store import Location

_NOT_THEIRS = ("<", str(Path(corridor.__file__).parent), *(sysconfig.get_path(p) for p in ("stdlib", "purelib")))


class ImportFailed(UsageError):
    """The user's module raised `cause`. `file` and `line` are the last place in their own code."""

    def __init__(self, name: str, cause: BaseException) -> None:
        frames = traceback.extract_tb(cause.__traceback__)
        places = [(f.filename, f.lineno or 0) for f in frames if not f.filename.startswith(_NOT_THEIRS)]
        if isinstance(cause, SyntaxError) and cause.filename:
            places.append((cause.filename, cause.lineno or 0))
        self.cause = cause
        self.file, self.line = places[-1] if places else (name, 0)
        where = f" at {os.path.relpath(self.file)}:{self.line}" if places else ""
        advice = ". Put a script's own work under `if __name__ == '__main__':`" if isinstance(cause, SystemExit) else ""
        super().__init__(f"importing {name} failed{where}: {describe(cause)}{advice}")


def load_app(spec: str, store: str | None = None) -> App:
    """The `App` at `spec`, or the one that a function there returns. `store` replaces its own."""
    app = _find_app(spec)
    if inspect.isfunction(app) and not inspect.iscoroutinefunction(app):
        try:
            with output.prints_aside():
                app = app()
        except Exception as error:
            raise ImportFailed(spec, error) from error
    if not isinstance(app, App):
        fix = f"add `app = App([{app.name}])` to its module, and name that" if isinstance(app, Flow) else "name the App"
        raise UsageError(f"{spec} is of type {type(app).__name__}, not an App: {fix}")
    if store is not None:
        app.runtime.location = Location(store)
    return app


def load_named(spec: str | None, option: str) -> Any:
    """Whatever `option` names, as `module:name` or `file.py:name`. None if the option was left out."""
    if spec is None:
        return None
    source, _, name = spec.rpartition(":")
    if not (source and name):
        raise UsageError(f"{option} takes MODULE:NAME, as in checks.py:{option.lstrip('-')}; got {spec!r}")
    module = _import(source)
    try:
        return operator.attrgetter(name)(module)
    except AttributeError:
        close = "".join(f". Did you mean {match!r}?" for match in difflib.get_close_matches(name, vars(module), 1))
        raise UsageError(f"{option} takes MODULE:NAME, and {source} has nothing named {name!r}{close}") from None


def _find_app(spec: str) -> Any:
    """Whatever is at `module:name` or `file.py:name`. With no name, the module's only `App`."""
    source, colon, name = spec.rpartition(":")
    if not colon or name.endswith(".py"):
        source, name = spec, ""
    module = _import(source)
    apps = [key for key, value in vars(module).items() if isinstance(value, App)]
    try:
        return operator.attrgetter(name or (apps[0] if len(apps) == 1 else "app"))(module)
    except AttributeError:
        has = "Try " + " or ".join(f"{source}:{app}" for app in apps) if apps else "Add `app = App([...])` to it"
        raise UsageError(f"{source} has nothing named {name or 'app'!r}. {has}") from None


def load_flow(app: App, name: str) -> Flow[Any, Any]:
    flows = app.runtime.registry.flows
    if name not in flows:
        close = "".join(f" Did you mean {match!r}?" for match in difflib.get_close_matches(name, flows, 1))
        raise UsageError(f"the app has no flow named {name!r}.{close} Its flows are: {', '.join(flows) or 'none'}")
    return flows[name]


def _import(source: str) -> ModuleType:
    is_file = source.endswith(".py") or os.sep in source
    if not is_file and not all(source.split(".")):
        raise UsageError(f"{source!r} names no module: write MODULE:APP, as in app:app or path/to/file.py:app")
    path = Path(source if source.endswith(".py") else f"{source}.py").expanduser().absolute()
    if is_file and not path.is_file():
        raise UsageError(f"there is no file {path}")
    _search_first(Path.cwd())
    try:
        with output.prints_aside():
            # A file here wins over a loaded module of its name, such as `email` or `code`.
            return _import_file(path) if path.is_file() else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and not is_file and f"{source}.".startswith(f"{error.name}."):
            advice = "run this from the folder that holds it, or give its path, as in path/to/file.py:app"
            raise UsageError(f"there is no module {source!r} in {Path.cwd()}, or installed: {advice}") from None
        raise ImportFailed(source, error) from error


def _import_file(path: Path) -> ModuleType:
    """Under the name that its neighbours would import it by, so that there is one copy of its flows."""
    root, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (root / "__init__.py").is_file() and root != root.parent:
        root, parts = root.parent, [root.name, *parts]
    _search_first(root)
    name = ".".join(parts)
    if len(parts) > 1 or path.stem == "__init__":
        return importlib.import_module(name)
    if name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path):
        name = f"{name}_app"
    if name in sys.modules and getattr(sys.modules[name], "__file__", None) == str(path):
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
