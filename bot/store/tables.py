"""The store's tables. Ids are Discord's, which are globally unique.

`Store.delete_member` deletes from every table with a `member_id` column, so give that name to any
column that identifies a member.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

# A server that gets a weekly list is a member too, under its own id.
members = Table(
    "members",
    metadata,
    Column("member_id", BigInteger, primary_key=True, autoincrement=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
    # The service that song links open in.
    Column("link_service", Text),
    # The linked listening account.
    Column("account_service", Text),
    Column("account_name", Text),
    # The cached result of `discover`.
    Column("discovery", JSON(none_as_null=True)),
)

opinions = Table(
    "opinions",
    metadata,
    Column("member_id", BigInteger, primary_key=True),
    # A FeedbackType.
    Column("verdict", Text, primary_key=True),
    # The name in lower case.
    Column("key", Text, primary_key=True),
    # Artist - Title or, for a block, the artist. Unlike ids, names survive a reload.
    Column("name", Text, nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("artist", Text, nullable=False, server_default=""),
)

servers = Table(
    "servers",
    metadata,
    Column("server_id", BigInteger, primary_key=True, autoincrement=False),
    Column("prefix", Text),
    Column("channel_ids", JSON, nullable=False),
    Column("clean", Boolean, nullable=False),
    Column("blocked_artists", JSON, nullable=False),
    Column("weekly_channel_id", BigInteger),
    Column("weekly_text", Text),
)

# Each StoredRequest as JSON, so that its buttons work after a restart.
requests = Table(
    "requests",
    metadata,
    Column("request_id", BigInteger, primary_key=True, autoincrement=False),
    Column("member_id", BigInteger, nullable=False, index=True),
    Column("request", JSON, nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False, index=True),
)

# The members whose earlier requests a follow-up's context holds. It is deleted with any of them.
contributors = Table(
    "contributors",
    metadata,
    Column(
        "request_id",
        BigInteger,
        ForeignKey(requests.c.request_id, ondelete="cascade"),
        primary_key=True,
    ),
    Column("member_id", BigInteger, primary_key=True, index=True),
)

# One reply to a request: the first, or one for the More button.
pages = Table(
    "pages",
    metadata,
    Column("page_id", BigInteger, primary_key=True, autoincrement=False),
    Column(
        "request_id",
        BigInteger,
        ForeignKey(requests.c.request_id, ondelete="cascade"),
        nullable=False,
        index=True,
    ),
    Column("member_id", BigInteger, nullable=False, index=True),
    Column("tracks", JSON, nullable=False),
)

# The songs that each member has been shown, which outlive their pages.
shown = Table(
    "shown",
    metadata,
    Column("member_id", BigInteger, primary_key=True),
    Column("artist", Text, primary_key=True),
    Column("title", Text, primary_key=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
)

# The members of each blend.
joins = Table(
    "joins",
    metadata,
    Column("request_id", BigInteger, primary_key=True),
    Column("member_id", BigInteger, primary_key=True, index=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
)

weekly_posts = Table(
    "weekly_posts",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("monday", Date, primary_key=True),
    Column("request_id", BigInteger, nullable=False),
    Column("claimed_at", DateTime(timezone=True), nullable=False),
    Column("is_sent", Boolean, nullable=False),
)

# `usage` and `missing_artists` hold daily counts. Server id 0 means direct messages.
usage = Table(
    "usage",
    metadata,
    Column("day", Date, primary_key=True),
    Column("server_id", BigInteger, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),
    # Rounded to two digits, so that requests share rows.
    Column("milliseconds", Integer, primary_key=True),
    Column("requests", Integer, nullable=False),
    Column("lists", Integer, nullable=False),
    Column("likes", Integer, nullable=False),
)

# Only names that at least two members of the server have asked for.
missing_artists = Table(
    "missing_artists",
    metadata,
    Column("day", Date, primary_key=True),
    Column("server_id", BigInteger, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("requests", Integer, nullable=False),
)

# Names that one member has asked for, as hashes: the text is stored only once a second member asks.
missing_artist_hashes = Table(
    "missing_artist_hashes",
    metadata,
    Column("server_id", BigInteger, primary_key=True),
    Column("key_hash", Text, primary_key=True),
    Column("member_id", BigInteger, primary_key=True, index=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
)
