"""The award: the body's geometry everywhere, and appearance where the footage is familiar."""

SURE_TO_SAY = 0.5  # a measurement less sure than this moves the award, but is not put into words
WELL_OFF_DEG = 23.0  # an entry this short or over is plain even in a poor view
