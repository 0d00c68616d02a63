"""S-expressions given their meaning: text or data to a `Task`, or to a list of its faults."""
