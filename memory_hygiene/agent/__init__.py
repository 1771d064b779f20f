"""The agent's side: the hook, the MCP server, and writing and recalling memory."""
