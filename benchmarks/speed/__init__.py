"""Corridor, its peers and the physical floor, on the same work. Run it with `make bench`."""
