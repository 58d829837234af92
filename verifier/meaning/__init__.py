"""What a tree means: scopes, the resolver, and the one evaluator. See docs/architecture.md."""
