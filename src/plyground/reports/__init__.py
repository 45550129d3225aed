"""The reports that pipelines write: Markdown pages and plots, made from the figures that stages have saved."""
