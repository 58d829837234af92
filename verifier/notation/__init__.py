"""One grammar for LaTeX and typed formulas, and what its trees mean."""
