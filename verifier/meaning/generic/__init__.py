"""Formulas whose letters nobody has declared: how they are read, and their values on instances."""
