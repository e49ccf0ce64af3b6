"""Runs the migrations of the bot's store on the connection that `migrate_store` passes."""

from alembic import context

# Its own version table lets the store share a PostgreSQL database with other programs.
attributes = context.config.attributes
context.configure(connection=attributes["connection"], version_table=attributes["version_table"])
with context.begin_transaction():
    context.run_migrations()
