"""A trusted proof kernel, and untrusted search around it."""
