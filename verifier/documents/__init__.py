"""Find formulas in files, split them into chains and judge each link."""
