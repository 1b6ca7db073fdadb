"""The frame of a report that is one HTML file, with no script and nothing to fetch."""

from __future__ import annotations

from html import escape
from importlib import resources

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<main>
<h1>{title}</h1>
{body}
</main>
</html>
"""


def page(title: str, body: str, more_style: str = "") -> str:
    """`body` is HTML."""
    style = resources.files(__package__).joinpath("pages.css").read_text(encoding="utf-8")
    return _PAGE.format(title=escape(title), style=style + more_style, body=body)


def table(headings: list[str], rows: list[tuple[str, list[str]]]) -> str:
    """Each row is its name, and the HTML of its cells."""
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    body = "\n".join(f'<tr><th scope="row">{escape(name)}</th>{"".join(cells)}</tr>' for name, cells in rows)
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
