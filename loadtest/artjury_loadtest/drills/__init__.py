"""Experiments on a fleet of their own, which give the figures in the docs."""
