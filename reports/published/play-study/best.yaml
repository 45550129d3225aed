# Confirmed: evaluate.c_puct=0.772, evaluate.temperature=0.172, evaluate.simulations=32 gains +5.4 (+0.7 to +10.1) points on the current setting.
evaluate:
  c_puct: 0.772
  temperature: 0.172
  simulations: 32
