"""Turn what callers bring into events: messages, documents, files and distilled notes."""
