"""Files of answers to verdicts: `read_records` streams them, and `judge_records` judges them."""
