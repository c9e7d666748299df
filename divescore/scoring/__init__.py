"""From an analysis to a row: recognise, award, comment. It is quick, and needs no pixels."""
