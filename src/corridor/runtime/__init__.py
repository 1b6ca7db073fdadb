"""Who runs which run: starting, owning, waking and dispatching. `runtime.Runtime` is the way in."""
