"""What the chaos and throughput benchmarks share: an app, its worker processes, and the count."""
