"""everwhen as a Model Context Protocol server."""

from everwhen import MissingExtraError

try:
    import mcp.server.mcpserver  # noqa: F401
except ModuleNotFoundError as error:
    if (error.name or "").partition(".")[0] != "mcp":
        raise
    raise MissingExtraError.naming("mcp", "The MCP server") from error

from everwhen_mcp.server import serve

__all__ = ["serve"]
