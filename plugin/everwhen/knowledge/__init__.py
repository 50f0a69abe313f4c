"""Say what is known: link statements to each other, and give each its status."""
