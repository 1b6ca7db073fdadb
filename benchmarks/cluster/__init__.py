"""Worker processes under load. `payments.py` and `workers.py` serve the throughput benchmark, and the rest chaos.py."""
