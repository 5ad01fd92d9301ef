"""Every setting, in one file for each section."""
