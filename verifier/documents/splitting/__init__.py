"""Splitting a formula into chains, and each side into arithmetic and labels."""
