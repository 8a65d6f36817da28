"""The types of the tables' columns, alike on SQLite and MySQL."""

import json
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Integer,
    LargeBinary,
    String,
    Text,
    TypeDecorator,
)
from sqlalchemy.dialects.mysql import LONGBLOB, MEDIUMTEXT

from racecrawl.reasons import CODE_KEY, Reason, pack, unpack

Id = BigInteger().with_variant(Integer, "sqlite")
LongText = Text().with_variant(MEDIUMTEXT, "mysql")
Bytes = LargeBinary().with_variant(LONGBLOB, "mysql")
# URLs are too long to index and MySQL compares them without case, so they are keyed by a hash: see `sql.key_of`.
Key = String(32)
Word = String(64)
_CODED = f'{{"{CODE_KEY}"'


class ReasonText(TypeDecorator[str]):
    """A Reason as JSON, and any other text as it is."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: object) -> Any:
        if value and not isinstance(value, Reason) and value.startswith(_CODED):
            value = Reason("text", text=value)
        return json.dumps(pack(value), ensure_ascii=False) if isinstance(value, Reason) else pack(value)

    def process_result_value(self, value: str | None, dialect: object) -> Any:
        return unpack(json.loads(value)) if value and value.startswith(_CODED) else value


class ReasonJSON(TypeDecorator[Any]):
    """JSON that holds Reasons."""

    impl, cache_ok = JSON, True

    def process_bind_param(self, value: Any, dialect: object) -> Any:
        return pack(value)

    def process_result_value(self, value: Any, dialect: object) -> Any:
        return unpack(value)
