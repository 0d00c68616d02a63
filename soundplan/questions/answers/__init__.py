"""What kinds of question share when their answers have one shape: a plan, steps or a fact."""
