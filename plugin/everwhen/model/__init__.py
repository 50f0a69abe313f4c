"""Events, results and errors: the values that every other layer passes around."""
