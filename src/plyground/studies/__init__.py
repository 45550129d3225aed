"""Which setting is better? Optuna studies, grids and round robins, each with intervals that hold."""
