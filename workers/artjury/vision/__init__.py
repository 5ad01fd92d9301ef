"""What the models share: the processor, downloads and the SigLIP2 embedding."""
