"""The learned heads, which read statements and requests from the encoder's token states."""
