"""thoughtline install: add our entry to an MCP client's config."""
