"""Pages in text, Markdown and LaTeX, and the escaping that keeps a user's words words."""
