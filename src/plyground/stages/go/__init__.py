"""The stages of `pipelines/go`: cloning, PPO and distillation, measured against GNU Go."""
