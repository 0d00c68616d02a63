"""Timed plans (PDDL 2.1): happenings, durative actions, invariants and mutexes."""
