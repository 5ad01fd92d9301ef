"""What the pixels establish about a picture, and the words that rest on it."""
