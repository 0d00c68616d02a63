"""What a model is asked, how its reply is read, and whether that is right. One file a kind."""
