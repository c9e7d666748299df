"""Simulated dives: an articulated body that performs any dive, and cameras that film it."""
