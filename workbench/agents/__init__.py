"""What agents call: the hooks and the MCP server."""
