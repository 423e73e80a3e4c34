# A simulated portfolio, from its policies and claims to a tariff that is tested on held-out rows.
data: ../data/simulated_policies.csv
claims: ../data/simulated_claims.csv
key: Policy
value: Paid
exposure: Years
group: [Region, Vehicle]
covariates: [Age]
holdout: 25%
title: A tariff for a simulated motor portfolio
units: €
nouns: {row: policy, exposure: policy year, value: claims cost}
source: Simulated by data/simulate_motor.py. No policy or claim is real.
