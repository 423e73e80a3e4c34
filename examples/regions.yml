# The same simulated hospitals, with a short report for each region and an index of them.
data: ../data/simulated_hospitals.csv
by: Region
group: Hospital
covariates: [Risk]
count: Deaths
trials: Operations
per: 100
brief: true
title: Deaths after surgery (simulated)
nouns: {event: death, exposure: operation}
source: Simulated by data/simulate_hospitals.py. No hospital is real.
