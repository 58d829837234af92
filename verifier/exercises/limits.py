"""How large an exercise file, and how long a run, is accepted."""

MAX_FILE_BYTES = 100_000
MAX_COUNT = 20_000
MAX_PARTS = 26
# Values in one `draw`.
MAX_DRAWN = 100
# Values in one range.
MAX_RANGE = 10**12
# Draws in a row that may be rejected before a level is given up.
MAX_ATTEMPTS = 3_000
# Braces and environments inside one another.
MAX_NESTING = 40
