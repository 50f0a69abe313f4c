"""One file for each program whose files are read. Each turns its records into turns."""
