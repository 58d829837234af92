"""Slips that need no second side: what a formula shows to be amiss by itself."""
