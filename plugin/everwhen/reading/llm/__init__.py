"""Have the application's own LLM read conversations, and check what it answers."""
