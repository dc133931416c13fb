"""Which channels or range windows matter."""
