"""CSV and spreadsheet files as distributions."""
