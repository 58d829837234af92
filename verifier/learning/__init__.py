"""Selection, its bounds, and projection."""
