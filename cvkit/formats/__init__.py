"""What users supply, and what other tools take."""
