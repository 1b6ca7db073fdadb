"""Keeping the password of a URL or a connection string out of the journal."""

from __future__ import annotations

import re

# A password may hold an @ or a / of its own, so it runs to the last @ before a space.
_IN_URL = re.compile(r"(://[^\s/:]{0,256}:)(?!\d+[/?#])\S{1,512}@")
_AS_SETTING = re.compile(r"""(?i)\b((?:password|passwd|pwd)=)('[^']*'|"[^"]*"|[^\s&;'"]+)""")


def without_passwords(text: str) -> str:
    return _AS_SETTING.sub(r"\1[password]", _IN_URL.sub(r"\1[password]@", text))
