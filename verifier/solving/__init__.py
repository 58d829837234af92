"""Models, the queries that are asked of them, and worked steps. `queries` has a record for each."""
