"""The words of one line to the steps that they name."""
