"""What a step does to a state: the compiler, the world, operators and flaws."""
