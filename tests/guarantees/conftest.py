"""The servers' fixtures."""

from tests.guarantees.servers import (  # noqa: F401
    chroma_url,
    location,
    own_chroma,
    own_postgres,
    pgbouncer,
    postgres,
)
