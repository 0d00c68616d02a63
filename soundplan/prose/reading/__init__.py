"""A model's text to the answer that it gives. Reading never simulates."""
