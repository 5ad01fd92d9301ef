"""The six stages, in the order that `pipeline` lists them."""
