"""The fine-tuned reader and judge, which read statements, requests and changes."""
