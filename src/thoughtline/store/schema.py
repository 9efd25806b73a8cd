"""The tables as the newest format has them. A test compares this with what the migrations build."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

FORMAT = 1

metadata = MetaData()


def _session(*, primary_key: bool = True) -> Column[str]:
    return Column("session", Text, ForeignKey("sessions.id"), primary_key=primary_key, nullable=False)


def _text(name: str, *, nullable: bool = False, primary_key: bool = False) -> Column[int]:
    return Column(name, Integer, ForeignKey("texts.id"), nullable=nullable, primary_key=primary_key)


# The truth.

texts = Table(
    "texts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("workspace", Text, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("body", Text, nullable=False),
    UniqueConstraint("workspace", "digest", name="texts_by_digest"),
)
events = Table(
    "events",
    metadata,
    _session(),
    Column("sequence", Integer, primary_key=True),
    Column("body", JSON, nullable=False),
)

# Projected from the events, and written by nothing else.

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    _text("goal_text", nullable=True),
    Column("thought_count", Integer, nullable=False, default=0),
    Column("last_number", Integer, nullable=False, default=0),
    Column("total", Integer, nullable=False, default=0),
    Column("finished", Boolean, nullable=False, default=False),
    Column("stop_reason", Text),
    Column("active_branch", Text),
    Column("options", JSON, nullable=False, default=dict),
    Index("sessions_by_project", "workspace", "project", "updated_at"),
)
branches = Table(
    "branches",
    metadata,
    _session(),
    Column("name", Text, primary_key=True),
    Column("sequence", Integer, nullable=False),
    Column("parent", Text),
    Column("forks_from", Text),
    Column("state", Text, nullable=False, default="active"),
    _text("reason_text", nullable=True),
    Column("state_cause", Text, nullable=False, default="agent"),
    Column("merged_into", Text),
    _text("prompt_text", nullable=True),
    Column("thought_count", Integer, nullable=False, default=0),
)
thoughts = Table(
    "thoughts",
    metadata,
    _session(),
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("number", Integer, nullable=False),
    _text("text"),
    Column("branch", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("kind", Text),
    Column("confidence", Double),
    Column("key_points", JSON, nullable=False),
    Column("is_revision", Boolean, nullable=False),
    Column("revises", Text),
    Column("superseded", Boolean, nullable=False, default=False),
    Column("forks_from", Text),
    Column("concludes", Boolean, nullable=False),
    Column("session_guessed", Boolean, nullable=False),
    Column("retries", Integer, nullable=False, default=0),
    Column("created_at", BigInteger, nullable=False),
    Index("thoughts_by_id", "session", "id", unique=True),
    Index("thoughts_by_branch", "session", "branch", "position"),
    Index("thoughts_by_revision", "session", "is_revision", "position"),
    Index("thoughts_by_number", "session", "number", "position"),
)
links = Table(
    "links",
    metadata,
    _session(),
    Column("sequence", Integer, primary_key=True),
    Column("thought", Text, nullable=False),
    Column("from_branch", Text, nullable=False),
    Column("to_branch", Text, nullable=False),
    Column("kind", Text, nullable=False),
    _text("reason_text"),
    Column("strength", Double, nullable=False),
    Index("links_by_thought", "session", "thought", "sequence"),
    Index("links_by_target", "session", "to_branch", "sequence"),
)
findings = Table(
    "findings",
    metadata,
    _session(),
    Column("id", Text, primary_key=True),
    Column("sequence", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("passages", JSON, nullable=False),
    Column("score", Double, nullable=False),
    Column("sure", Boolean, nullable=False),
    Column("method", Text, nullable=False),
    Column("subject", Text),
    Column("status", Text, nullable=False, default="open"),
)
finding_thoughts = Table(
    "finding_thoughts",
    metadata,
    _session(),
    Column("thought", Text, primary_key=True),
    Column("finding", Text, primary_key=True),
)

withdrawals = Table(
    "withdrawals",
    metadata,
    _session(),
    Column("thought", Text, primary_key=True),
    Column("sequence", Integer, primary_key=True),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("by", Text, nullable=False),
)

# How calls find their session.

aliases = Table(
    "aliases",
    metadata,
    Column("workspace", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    _session(primary_key=False),
)
routes = Table(
    "routes",
    metadata,
    Column("caller", Text, primary_key=True),
    Column("tool", Text, primary_key=True),
    _session(),
    Column("turn", Integer, nullable=False),
    Index("routes_by_turn", "caller", "turn"),
)

# Work that any process may finish.

pending = Table(
    "pending",
    metadata,
    _session(),
    Column("position", Integer, primary_key=True),
    Column("stage", Integer, nullable=False),
    Column("index_only", Boolean, nullable=False),
    Index("pending_by_stage", "session", "stage", "position"),
)
unsaid = Table("unsaid", metadata, _session(), Column("finding", Text, primary_key=True))

# Derived, and safe to rebuild.

vectors = Table(
    "vectors",
    metadata,
    _text("text", primary_key=True),
    Column("embedder", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
marks = Table(
    "marks",
    metadata,
    _session(),
    Column("position", Integer, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Index("marks_by_key", "session", "key", "position"),
)
relations = Table(
    "relations",
    metadata,
    _session(),
    Column("position", Integer, primary_key=True),
    Column("closeness", Double),
    Column("nearest", Double, nullable=False),
    Column("new_terms", Double, nullable=False),
    Column("change", Double),
)
similarities = Table(
    "similarities",
    metadata,
    _session(),
    Column("position", Integer, primary_key=True),
    Column("earlier", Integer, primary_key=True),
    Column("similarity", Double, nullable=False),
)
