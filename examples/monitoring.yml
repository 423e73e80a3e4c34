# The simulated portfolio's stored model, set against the next year, when claims cost more.
monitor: ../simulated_motor  # The folder that examples/simulated_motor.yml was written to.
data: ../data/simulated_renewals.csv
count: Claims
title: Does the simulated motor tariff still hold?
