"""Exact probability and statistical learning."""
