"""Input that is meant to break the program, and faults that meet it half way."""
