"""Train the heads that ship in the wheel: `make heads`."""
