"""The same scenarios over several designs."""

from corridor.proof.compare.comparison import Comparison, compare
from corridor.proof.compare.page import html_report

__all__ = ["Comparison", "compare", "html_report"]
