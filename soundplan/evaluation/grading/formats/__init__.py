"""The forms that a file of records takes. Each gives its values, or faults, with their lines."""
