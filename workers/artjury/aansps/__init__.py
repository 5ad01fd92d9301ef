"""The Art Assessment Network for Specific Painting Styles."""
