"""Follows the diver along an arc, frame by frame, and reads the turn of the body."""
