"""Proving two tasks the same without listing their states.

`joint` runs them as one, `mirrors` merges the variables that always agree, and `doubts` lists the
ways in which they might still part. `invariants` rules those out.
"""
