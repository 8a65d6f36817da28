"""A source remembers what a sheet last said of it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    if "imported" not in {column["name"] for column in sa.inspect(op.get_bind()).get_columns("sources")}:
        op.add_column("sources", sa.Column("imported", sa.JSON))
