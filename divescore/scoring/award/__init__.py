"""The award: deductions for what was measured are the prior, and a venue is learned on top."""
