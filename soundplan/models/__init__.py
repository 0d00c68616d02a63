"""Language models: replies, endpoints, back-off, prices and the bridge to async code."""
