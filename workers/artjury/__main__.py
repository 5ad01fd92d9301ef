"""`python -m artjury`."""

from artjury.cli.main import main

main()
