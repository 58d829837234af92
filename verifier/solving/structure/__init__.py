"""Queries that are answered by their structure: on samples, on given facts, on many variables."""
