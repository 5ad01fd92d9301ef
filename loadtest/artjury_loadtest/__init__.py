"""Replayed streams, a stand-in LVLM server and benchmarks."""
