"""Reading numbers, deciding signs and printing digits."""
