"""A task with objects for all its variables, for searches. Validation never needs it."""
