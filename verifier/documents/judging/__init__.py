"""The verdict on each link of a chain."""
