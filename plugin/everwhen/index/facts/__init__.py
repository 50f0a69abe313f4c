"""Claims, the graph that they form, and the windows in which they held."""
