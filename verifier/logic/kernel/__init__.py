"""The trusted kernel: terms, their algebra, certificates and the rules. It searches for nothing."""
