"""Where evaluations and pictures are kept."""
