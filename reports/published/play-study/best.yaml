# connect4-play-9f5b56. Not confirmed: on fresh seeds, no finalist scored higher than the current setting.
evaluate:
  c_puct: 0.77
  temperature: 0.0
  simulations: 32
