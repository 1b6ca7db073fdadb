"""Lays the public names out as `docs/api.md`."""

from tests.release.surface import MODULES, entry_of, exported, returned

OPENING = """# API reference

This page, the [commands](cli.md) and the [routes](server.md) are the public API. A program that follows the docs keeps
working in later releases. It breaks only where users gain, with an upgrade step in [the changelog](../CHANGELOG.md).

Anything else is internal, even without an underscore. Where a class is shown without arguments, Corridor makes it for
you. The package is typed, so an editor shows each argument's type.

The page is made from the code: see [contributing](../CONTRIBUTING.md).
"""


def reference():
    parts, homes = [OPENING], {}
    for module, page in MODULES.items():
        things = {name: thing for (home, name), thing in exported().items() if home == module}
        again = [name for name, thing in things.items() if homes.setdefault((name, id(thing)), module) != module]
        also = f" It also has {_listed(again)}, as above." if again else ""
        parts.append(f"## `{module}`\n\nSee [{page.replace('-', ' ')}]({page}.md).{also}\n")
        parts += _table(entry_of(name, thing) for name, thing in things.items() if name not in again)
    parts.append("## Records that calls return\n\nTheir fields are public. Where they are defined is not.\n")
    parts += _table(entry_of(name, thing, made=True) for name, thing in returned().items())
    return "\n".join(parts)


def _table(entries):
    rows = []
    for entry in entries:
        fields = [member.name for member in entry.members if member.parameters is None]
        given = {each.partition("=")[0] for each in (entry.parameters or "").split(", ")}
        has = f" Has {_listed(fields)}." if not set(fields) <= given else ""
        rows.append((f"**`{entry.line('')}`**", (entry.summary + has).strip()))
        rows += [(f"↳ `{each.line('')}`", each.summary) for each in entry.members if each.parameters is not None]
    cells = "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)
    return [f"| Name | |\n|---|---|\n{cells}"] if rows else []


def _listed(names):
    return ", ".join(f"`{name}`" for name in names)
