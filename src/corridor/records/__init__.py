"""Looking after what a store holds: exporting, pruning, erasing, backing up, restoring and verifying."""

from corridor.memory.erasure import Removal
from corridor.records.backing_up import backup
from corridor.records.exporting import export, verify_export
from corridor.records.restoring import Restoration, restore
from corridor.records.retention import erase, prune
from corridor.records.verifying import verify_store

__all__ = ["Removal", "Restoration", "backup", "erase", "export", "prune", "restore", "verify_export", "verify_store"]
