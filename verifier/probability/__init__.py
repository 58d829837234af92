"""Distributions, joint laws, families and losses."""
