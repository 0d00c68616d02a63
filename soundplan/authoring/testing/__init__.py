"""Unit tests for a domain. `cases` reads them, and `running` judges each against a domain."""
