"""Flags that ask a person to look at a work, and the search for works that are alike."""
