"""Why a plan fails: which part of a condition, who made it so, and what holds instead."""
