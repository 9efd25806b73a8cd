"""The front ends for programs: MCP on stdio, and HTTP."""
