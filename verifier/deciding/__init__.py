"""Whether a relation is true."""
