# Confirmed: selfplay.c_puct=0.796, selfplay.temperature=0.527, selfplay.simulations=16 gains +7.2 (+1.6 to +12.8) points on the current setting.
selfplay:
  c_puct: 0.796
  temperature: 0.527
  simulations: 16
  games: 3514
