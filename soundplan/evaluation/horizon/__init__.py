"""The plan length at which a model passes half its trials: the fit, and the search for it."""
