"""S-expressions given their meaning: text or data to a `Task`, or to a list of its faults."""

from soundplan.pddl.reader.texts import check, is_swapped, load, parse, parse_domain, read_task

__all__ = ["check", "is_swapped", "load", "parse", "parse_domain", "read_task"]
