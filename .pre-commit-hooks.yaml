- id: verifier-check
  name: verifier check
  description: Check every number in LaTeX, Markdown, notebooks and text.
  entry: verifier check
  language: python
  files: '(?i)\.(tex|ltx|latex|rnw|md|markdown|myst|rmd|qmd|ipynb|txt)$'
  # One process, so that a chapter is read with the macros of a main file changed beside it.
  require_serial: true
