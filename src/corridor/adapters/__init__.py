"""Corridor's tools, for agents that live in another framework. Each module imports its own framework, and no other."""
