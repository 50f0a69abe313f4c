"""Read what people say about their lives, and work out what each statement changes."""
