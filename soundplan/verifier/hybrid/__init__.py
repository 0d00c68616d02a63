"""The passing of time in PDDL+ (Fox and Long 2006): processes, events and continuous effects."""
