"""PlanBench's conventions: its result files, its prompts, and the names of its suites."""
