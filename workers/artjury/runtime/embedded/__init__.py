"""The transport with no broker."""
