"""The web app: the models on offer, the HTTP server, and the static site."""
