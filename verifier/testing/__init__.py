"""Hypothesis strategies, and contracts for float code."""
