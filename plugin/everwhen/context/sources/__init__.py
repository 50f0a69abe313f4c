"""Each source offers candidates for a context, best first, and knows nothing of the others."""
