"""How works and figures are shown to people, in a terminal or on a page."""
