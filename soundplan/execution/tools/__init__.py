"""Plans of tool calls: their notation, their check, and running them."""
