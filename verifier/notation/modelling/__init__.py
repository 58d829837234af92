"""What declarations and queries mean. `verifier.notation.model` is the way in."""
