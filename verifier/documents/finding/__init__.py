"""Finding the formulas of a file, and the macros in force at each."""
