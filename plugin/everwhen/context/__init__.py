"""From a request to the text for a prompt: its intent, sources, shares, packing and rendering."""
