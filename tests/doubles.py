"""A tiny embedder for the tests that need vectors but not the real model."""

import re
import zlib

SYNONYMS = {"automobile": "car", "physician": "doctor", "puppy": "dog", "seaside": "beach"}


class WordEmbedder:
    """Hashes words into a vector. It knows a few synonyms, so it finds what words alone can't."""

    def __init__(self, name="words", dimensions=64):
        self.name = name
        self.dimensions = dimensions
        self.seen = []

    def embed(self, texts):
        self.seen.extend(texts)
        return [self._vector(text) for text in texts]

    def _vector(self, text):
        vector = [0.0] * self.dimensions
        for word in re.findall(r"\w{3,}", text.lower()):
            vector[zlib.crc32(SYNONYMS.get(word, word).encode()) % self.dimensions] += 1.0
        return vector
