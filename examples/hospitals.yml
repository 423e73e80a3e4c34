# Forty simulated hospitals, ranked at a common case mix, with a funnel plot.
data: ../data/simulated_hospitals.csv
group: Hospital
covariates: [Risk]
count: Deaths
trials: Operations
per: 100
title: Deaths after surgery in simulated hospitals
nouns: {event: death, exposure: operation}
source: Simulated by data/simulate_hospitals.py. No hospital is real.
