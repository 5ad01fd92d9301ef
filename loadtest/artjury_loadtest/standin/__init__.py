"""A stand-in for the hosted LVLMs. Its scores are hashes of the picture, and mean nothing."""
