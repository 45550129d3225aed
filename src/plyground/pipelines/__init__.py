"""Pipelines: lists of declared stages, which DVC or `plyground run` runs and MLflow records."""
