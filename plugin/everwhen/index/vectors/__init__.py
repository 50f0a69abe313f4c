"""Find the vectors near a question: by an exact scan, or with Chroma."""
