"""The award: the body's geometry everywhere, and appearance where the footage is familiar."""
