"""Our players as engines for other programs (UCI and GTP), and each game as the web page shows it."""
