"""Proving an agent safe before it ships."""
