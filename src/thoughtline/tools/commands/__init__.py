"""The commands of the branch-thinking tool."""
