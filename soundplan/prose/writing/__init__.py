"""Tasks, states, plans and flaws, stated in English."""
