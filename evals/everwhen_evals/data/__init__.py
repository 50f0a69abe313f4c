"""Read data sets into one neutral shape: cases of sessions, turns and questions."""
