"""`corridor proxy`: the gateway in front of an MCP server, set up by a file. It has no public names."""
