"""Aesthetic Expert Knowledge Injection: style anchor, weights, instruction and answer."""
