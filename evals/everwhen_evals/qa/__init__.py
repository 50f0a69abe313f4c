"""Have one model answer from each context, and another judge the answer."""
