"""Fitting the picture flags, and measuring all six flags on other pictures."""
