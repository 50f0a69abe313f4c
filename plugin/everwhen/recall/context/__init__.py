"""From a ranking to text for a prompt: gate, selection, packing and rendering."""
