"""Running the models on a GPU."""
