"""Import chats and documents from files: bytes ▶ text ▶ turns or a document ▶ the writer."""

from everwhen.ingest.files.importer import import_path

__all__ = ["import_path"]
