"""The durable kernel: journal and replay, scopes, branches, waits and budgets. It knows nothing of models or tools."""
