"""The errors that a user can mend, each worded as a message for them."""


class DivescoreError(Exception):
    """Something the user gave or lacks stops the job. The message says what, and what to do."""
