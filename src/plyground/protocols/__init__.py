"""Our players, as engines that other programs can talk to."""
