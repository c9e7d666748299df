"""The recipe for the shipped weights. Scoring imports nothing from here."""
