"""The background jobs, and the one runner that drives them."""
