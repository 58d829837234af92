"""Proof search. Nothing here is trusted: the kernel checks whatever it finds."""
