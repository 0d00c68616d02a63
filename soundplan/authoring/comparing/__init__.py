"""Whether two tasks are the same.

Start with `judge`. Only `proof` and an exhausted `lockstep` search can say that they are. Any
search may propose a witness that they are not, and `pair` has the verifier replay it.
"""
