"""Hands work to the stages and waits for it, for the commands and the web app."""
