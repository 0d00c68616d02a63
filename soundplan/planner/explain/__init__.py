"""Why a task has no plan: what can never hold, and which steps come nearest to giving it."""
