"""A coach's marks at one pool, and what is learned from them."""
