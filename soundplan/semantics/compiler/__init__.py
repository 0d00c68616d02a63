"""Formulas to closures. A domain is compiled once, and serves all its problems and threads."""
