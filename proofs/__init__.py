"""The theorems, pitfalls and worked examples that `verifier prove` runs."""
