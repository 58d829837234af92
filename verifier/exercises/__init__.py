"""Draw, solve, render and export exercises."""
