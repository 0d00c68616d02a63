"""Files of answers to verdicts: `read_records` streams them, and a `Grader` judges them."""
