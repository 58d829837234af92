"""Text with formulas: read from Markdown or LaTeX, kept as Markdown, written as HTML or LaTeX."""
