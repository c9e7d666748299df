"""The page on which a coach marks a practice.

`intake` brings dives into the `practice`, which saves each mark in the venue. `learner` refits
in the background, and `server` is all that the page's scripts can reach.
"""
