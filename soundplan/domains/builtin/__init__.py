"""The built-in domains. Each folder has its PDDL, its phrasing and its generator."""
