"""The limits on input. Each is far above what real tasks need; docs/validating.md lists them."""

PDDL_BYTES = 32 * 2**20
PLAN_BYTES = 128 * 2**20
PLAN_STEPS = 2_000_000
NESTING_DEPTH = 256
NUMBER_DIGITS = 1000
DENOMINATOR_DIGITS = 20_000  # of a computed value, which each scaling by 0.99 lengthens by two
DEGREE = 200
STOPS = 100_000  # between two happenings of a PDDL+ plan
QUANTIFIER_WORK = 5_000_000
