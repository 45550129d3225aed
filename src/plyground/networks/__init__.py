"""The networks: a trunk, residual or transformer, under a policy head and a value head."""
