"""The parts of a `Conversation`: reading messages, recording a turn once, and making a prompt."""
