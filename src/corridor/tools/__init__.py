"""Tools: declaring them, gating them, and the gateway that is the only caller of their bodies."""
