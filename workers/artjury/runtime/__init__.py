"""Runs any stage over either transport. It knows no stage."""
