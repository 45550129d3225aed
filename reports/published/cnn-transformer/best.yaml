# connect4-grid-adde52. Confirmed: network.kind=resnet is best; the gap of the next, network.kind=transformer, is -20.3 (-40.2 to -0.5) points.
network:
  kind: resnet
selfplay:
  games: 3000
