"""Verdicts in the lines that scripts written for VAL's `Validate` look for."""
