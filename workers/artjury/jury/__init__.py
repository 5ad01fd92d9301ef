"""Marks: combining them and learning from them. Arrays in and out, and no torch."""
