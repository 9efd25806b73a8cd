"""The HTTP front end: MCP, the REST API and the viewer, behind one guard."""
