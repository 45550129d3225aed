"""The web app: the models that can be played, the HTTP server, and the static site."""
