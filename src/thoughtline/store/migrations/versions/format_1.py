"""Format 1: the first tables."""

import sqlalchemy as sa
from alembic import op

from thoughtline.store.columns import Placement

revision = "1"
down_revision = None

_EXTENSIONS = {"sqlite": [], "postgresql": ["CREATE EXTENSION IF NOT EXISTS vector"]}
_SEARCH_INDEXES = {
    "sqlite": [
        "CREATE VIRTUAL TABLE note_words USING "
        "fts5(terms, content=notes, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)"
    ],
    "postgresql": [
        # Each term is marked with its workspace, so that looking one up never reads another workspace's notes.
        "ALTER TABLE notes ADD words tsvector GENERATED ALWAYS AS (array_to_tsvector(array_remove(string_to_array("
        "replace(' ' || terms, ' ', ' ' || left(md5(workspace), 4)), ' '), ''))) STORED",
        "CREATE INDEX notes_by_words ON notes USING gin (words) WITH (gin_pending_list_limit = 256)",
        "CREATE INDEX placements_by_scope ON placements (workspace, project)",
        "CREATE INDEX placements_by_vector ON placements USING hnsw (vector halfvec_ip_ops)",
        # The planner's statistics keep sample values, which would outlast an erasure.
        "ALTER TABLE texts ALTER body SET STATISTICS 0",
        "ALTER TABLE notes ALTER terms SET STATISTICS 0",
    ],
}


def upgrade() -> None:
    dialect = op.get_bind().dialect.name
    for statement in _EXTENSIONS[dialect]:
        op.execute(statement)
    _create_tables()
    for statement in _SEARCH_INDEXES[dialect]:
        op.execute(statement)


def _create_tables() -> None:
    op.create_table(
        "texts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("workspace", "digest", name="texts_by_digest"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("revoked_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("tokens_by_digest", "tokens", ["digest"], unique=True)
    op.create_table(
        "unindexed",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "vocabulary",
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("notes", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "term", "project"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sessions",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("goal_text", sa.Integer(), nullable=True),
        sa.Column("thought_count", sa.Integer(), nullable=False),
        sa.Column("last_number", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.Column("stop_reason", sa.Text(), nullable=True),
        sa.Column("active_branch", sa.Text(), nullable=True),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("event_count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["goal_text"], ["texts.id"]),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_index("sessions_by_goal", "sessions", ["goal_text"])
    op.create_index("sessions_by_project", "sessions", ["workspace", "project", "updated_at"])
    op.create_table(
        "vectors",
        sa.Column("text", sa.Integer(), nullable=False),
        sa.Column("embedder", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["text"], ["texts.id"]),
        sa.PrimaryKeyConstraint("text", "embedder"),
    )
    op.create_table(
        "aliases",
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("workspace", "name"),
    )
    op.create_index("aliases_by_session", "aliases", ["session"])
    op.create_table(
        "branches",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("forks_from", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason_text", sa.Integer(), nullable=True),
        sa.Column("state_cause", sa.Text(), nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("prompt_text", sa.Integer(), nullable=True),
        sa.Column("thought_count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["prompt_text"], ["texts.id"]),
        sa.ForeignKeyConstraint(["reason_text"], ["texts.id"]),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "name"),
        sqlite_with_rowid=False,
    )
    op.create_index("branches_by_prompt", "branches", ["prompt_text"])
    op.create_index("branches_by_reason", "branches", ["reason_text"])
    op.create_index("branches_in_order", "branches", ["session", "sequence"])
    op.create_table(
        "events",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "sequence"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "finding_thoughts",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("thought", sa.Text(), nullable=False),
        sa.Column("finding", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "thought", "finding"),
    )
    op.create_table(
        "findings",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("passages", sa.JSON(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("sure", sa.Boolean(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "id"),
    )
    op.create_table(
        "links",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("thought", sa.Text(), nullable=False),
        sa.Column("from_branch", sa.Text(), nullable=False),
        sa.Column("to_branch", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("reason_text", sa.Integer(), nullable=False),
        sa.Column("strength", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["reason_text"], ["texts.id"]),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "sequence"),
    )
    op.create_index("links_by_reason", "links", ["reason_text"])
    op.create_index("links_by_target", "links", ["session", "to_branch", "sequence"])
    op.create_index("links_by_thought", "links", ["session", "thought", "sequence"])
    op.create_table(
        "marks",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "position", "key"),
    )
    op.create_index("marks_by_key", "marks", ["session", "key", "position"])
    op.create_table(
        "notes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.Integer(), nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.ForeignKeyConstraint(["text"], ["texts.id"]),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("notes_by_session", "notes", ["session", "id"])
    op.create_index("notes_by_text", "notes", ["text"])
    op.create_table(
        "pending",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("index_only", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "position"),
        sqlite_with_rowid=False,
    )
    op.create_index("pending_by_stage", "pending", ["session", "stage", "position"])
    op.create_table(
        "rejections",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("certainty", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "position", "start"),
    )
    op.create_table(
        "relations",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("closeness", sa.Double(), nullable=True),
        sa.Column("nearest", sa.Double(), nullable=False),
        sa.Column("new_terms", sa.Double(), nullable=False),
        sa.Column("change", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "position"),
    )
    op.create_table(
        "reminders",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("about", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "about"),
    )
    op.create_table(
        "routes",
        sa.Column("caller", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("caller", "tool", "session"),
        sqlite_with_rowid=False,
    )
    op.create_index("routes_by_session", "routes", ["session"])
    op.create_index("routes_by_turn", "routes", ["caller", "turn"])
    op.create_table(
        "similarities",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("earlier", sa.Integer(), nullable=False),
        sa.Column("similarity", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "position", "earlier"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "thoughts",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("text", sa.Integer(), nullable=False),
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("key_points", sa.JSON(), nullable=False),
        sa.Column("is_revision", sa.Boolean(), nullable=False),
        sa.Column("revises", sa.Text(), nullable=True),
        sa.Column("superseded", sa.Boolean(), nullable=False),
        sa.Column("forks_from", sa.Text(), nullable=True),
        sa.Column("concludes", sa.Boolean(), nullable=False),
        sa.Column("session_guessed", sa.Boolean(), nullable=False),
        sa.Column("retries", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.ForeignKeyConstraint(["text"], ["texts.id"]),
        sa.PrimaryKeyConstraint("session", "position"),
        sqlite_with_rowid=False,
    )
    op.create_index("thoughts_by_branch", "thoughts", ["session", "branch", "position"])
    op.create_index("thoughts_by_id", "thoughts", ["session", "id"], unique=True)
    op.create_index("thoughts_by_number", "thoughts", ["session", "number", "position"])
    op.create_index("thoughts_by_revision", "thoughts", ["session", "is_revision", "position"])
    op.create_index("thoughts_by_text", "thoughts", ["text"])
    op.create_table(
        "unsaid",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("finding", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "finding"),
    )
    op.create_table(
        "withdrawals",
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("thought", sa.Text(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["session"], ["sessions.id"]),
        sa.PrimaryKeyConstraint("session", "thought", "sequence"),
    )
    op.create_table(
        "placements",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("note", sa.Integer(), nullable=False),
        sa.Column("embedder", sa.Text(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("vector", Placement, nullable=False),
        sa.ForeignKeyConstraint(["note"], ["notes.id"]),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("placements_by_note", "placements", ["note", "embedder", "part"], unique=True)
