"""Sizes past which a request is refused or a reply is paged."""

THOUGHT_CHARS = 150_000
NAME_CHARS = 100
STEP_NUMBER = 1_000_000_000
ITEMS_PER_THOUGHT = 100
REQUEST_BYTES = 4 * 1024 * 1024
JSON_DEPTH = 32
SESSION_THOUGHTS = 100_000
IMPORT_FILE_BYTES = 200_000_000

# Clients cut replies at about 10 KB; this leaves room for warnings beside a full page.
PAGE_BYTES = 7_500
