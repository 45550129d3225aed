"""Players make the records that networks learn from."""
