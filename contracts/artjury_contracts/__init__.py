"""What artjury's workers and their clients say to each other."""
