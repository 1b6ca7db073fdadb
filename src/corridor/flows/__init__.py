"""`Flow`, the one abstraction, and how a flow shows itself to a model and to the proof tools."""
