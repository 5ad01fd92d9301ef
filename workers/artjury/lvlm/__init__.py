"""Vision-language models, local and hosted."""
