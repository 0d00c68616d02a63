"""Following conditions from state to state, by looking again only at what a write bears on."""
