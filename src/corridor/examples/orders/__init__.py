"""Orders that reserve stock, charge a card, wait for the warehouse and ship, or else are wholly undone.

`app` is for the command line, as in `corridor check corridor.examples.orders:app`.
"""

from pathlib import Path

from corridor.examples.orders.process import Order, Packing, build, order
from corridor.examples.orders.providers import Providers

__all__ = ["Order", "Packing", "Providers", "app", "build", "order"]

app = build(Providers(Path("corridor-orders.db")))
