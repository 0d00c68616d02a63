"""Whether two tasks are the same.

Start with `inquiry`, which orders the methods. Three can say that they are: `names.by_structure`,
`proof`, and a `lockstep` search that has listed every state. Any search may propose a witness that
they are not, and `pair` has the verifier replay it. `any_names` tries one matching after another.
"""
