"""The steps joined, for commands and notebooks alike."""
