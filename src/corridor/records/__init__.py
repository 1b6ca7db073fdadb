"""Looking after what a store holds: exporting, pruning, erasing and backing up."""

from corridor.records.backing_up import backup
from corridor.records.exporting import export, verify_export
from corridor.records.retention import Removal, erase, prune

__all__ = ["Removal", "backup", "erase", "export", "prune", "verify_export"]
