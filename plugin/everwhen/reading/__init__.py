"""Read what events say, as statements of one type."""
