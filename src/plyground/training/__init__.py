"""Fitting a network to game records with Lightning, and turning it into a model folder."""
