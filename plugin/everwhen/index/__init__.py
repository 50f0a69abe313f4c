"""The projections of the log, and the encoder that feeds the vector one."""
