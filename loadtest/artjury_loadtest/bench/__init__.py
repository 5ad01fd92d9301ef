"""Runs artjury and each peer in turn, and prints the ratios."""
