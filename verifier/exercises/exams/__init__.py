"""From a roster to papers, and from their answers to marks."""
