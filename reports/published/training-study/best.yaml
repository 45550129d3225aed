# connect4-training-366721. Confirmed: selfplay.c_puct=1.62, selfplay.temperature=1.77, selfplay.simulations=27 gains +7.5 (+2.6 to +12.4) points on the current setting.
selfplay:
  c_puct: 1.62
  temperature: 1.77
  simulations: 27
  games: 22522
