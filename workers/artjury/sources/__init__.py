"""Files, folders, addresses and catalogues as people hand them in."""
