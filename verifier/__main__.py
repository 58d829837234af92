"""`python -m verifier` is the `verifier` command."""

from verifier.cli.main import main

main(prog_name="verifier")
