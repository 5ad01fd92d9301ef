"""How well the flags catch planted entries, and how fast works are searched."""
