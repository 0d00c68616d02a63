"""Fresh problems: of a built-in domain, of a folder's domain, or of one that is made up.

Each of the three offers a `Supply` of drafts. `suites.py` takes evenly from it, and checks them.
"""
