"""`Agent`: the bounded tool loop, with its toolbox, its answers and its limits."""
