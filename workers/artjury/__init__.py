"""Evaluates paintings and drawings."""
