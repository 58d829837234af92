"""Exact integrals and sums against laws, over regions that are found from the integrand itself."""
