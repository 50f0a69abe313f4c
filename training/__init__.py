"""Train the reader and the judge that ship in the wheel: `make weights`."""
