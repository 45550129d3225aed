"""The pipeline. Each stage is a module with a `run` function from parameters and files to files."""
