"""Well-known MCP servers, for suggestTools when it is given no others."""

WELL_KNOWN_TOOLS = {
    "filesystem": "Read, search, list and edit local files and folders: source code, config files, logs.",
    "git": "Look through a repository's commit history, diffs, branches and blame to find which change did it.",
    "github": "Read and write GitHub issues, pull requests, code reviews and CI workflow runs.",
    "fetch": "Download a web page or online documentation from its URL.",
    "brave-search": "Search the web for current information, news, articles and known problems.",
    "context7": "Look up the documentation and API of a library or framework version.",
    "postgres": "Run SQL queries on a database; inspect tables, indexes, schemas and query plans.",
    "playwright": "Drive a web browser: open a page, click, fill in forms, take screenshots, test a user interface.",
    "sentry": "Look up production errors, exceptions, crashes and their stack traces.",
    "grafana": "Query monitoring dashboards and metrics: latency, CPU, memory, error rates, alerts.",
    "kubernetes": "Inspect a cluster's pods, containers, deployments, restarts and their logs.",
    "slack": "Read a team's chat channels, or send colleagues a message.",
    "time": "Get the current date and time, and convert between time zones.",
}
