"""Runs, metrics and models in MLflow. No other package imports MLflow."""
