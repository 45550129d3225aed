project: ../..                    # its params.yaml holds the current setting and, under `sweep`, the search space
study: play                       # play or training
