"""Models behind an HTTP API: calls, pacing, spending and the providers."""
