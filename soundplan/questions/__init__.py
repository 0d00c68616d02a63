"""Questions: what a model is asked, how its reply is read, and whether that is right."""
