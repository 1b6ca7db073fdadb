"""What other gates would have said to a tool's recorded calls."""

from corridor.proof.backtest.api import backtest
from corridor.proof.backtest.report import Backtest

__all__ = ["Backtest", "backtest"]
