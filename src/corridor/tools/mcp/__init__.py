"""Tools from MCP servers. They pass through the same gateway as any other."""

from corridor.tools.mcp.server import McpRead, McpServer, McpWrite

__all__ = ["McpRead", "McpServer", "McpWrite"]
