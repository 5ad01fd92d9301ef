"""From a file as it was uploaded to the one rendition that every model sees."""
