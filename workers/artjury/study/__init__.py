"""The experiments of the AEKI paper, for any provider."""
