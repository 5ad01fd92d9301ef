"""Evaluations as files to keep and send on."""
