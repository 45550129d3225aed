"""Records make a better model: AlphaZero, supervised learning and PPO."""
