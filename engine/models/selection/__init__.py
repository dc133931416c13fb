"""The probit classifier that selects channels or range windows, allowing for batches."""
