"""What each kind of function is given, and what it must return."""
