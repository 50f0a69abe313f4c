"""Read a memory from the JSON of mem0's `get_all`."""

from typing import Any

from everwhen.ingest.files.names import role_of
from everwhen.ingest.files.turns import Turn, as_object

_IDS = ("user_id", "agent_id", "app_id", "run_id", "categories")


def is_memory(record: dict[str, Any]) -> bool:
    """Whether mem0 wrote this object."""
    is_message = "content" in record or "text" in record
    return isinstance(record.get("memory"), str) and "id" in record and not is_message


def read_memory(record: dict[str, Any], place: str) -> Turn:
    """A memory is the user's, unless mem0 says otherwise or keeps it for an agent alone."""
    author = record.get("attributed_to") or record.get("role")
    is_agents = record.get("agent_id") and not record.get("user_id")
    role = role_of(author) or ("assistant" if author or is_agents else "user")
    ids = {name: record[name] for name in _IDS if record.get(name)}
    message = {"role": role, "name": record.get("actor_id"), "content": record["memory"]}
    message["metadata"] = as_object(record.get("metadata")) | ids
    when = record.get("updated_at") or record.get("created_at")
    return Turn(place, message, str(record.get("run_id") or "mem0"), str(record["id"]), when)
