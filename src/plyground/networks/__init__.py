"""The networks, as torch modules: a trunk of some kind under a policy head and a value head."""
