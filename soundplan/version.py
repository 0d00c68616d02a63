"""The version, where any module can import it without importing the public names."""

__version__ = "0.1.0"
