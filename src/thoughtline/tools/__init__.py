"""The MCP tools: arguments in, engine, reply out. Importing this layer loads nothing heavy."""
