# A model fitted in Bambi to simulated claims, which wrongly leaves out age.
audit: ../tests/fixtures/bambi/fit.nc
data: ../tests/fixtures/bambi/policies.csv
group: Zone
covariates: [Age]
title: Audit of a model fitted elsewhere
source: Simulated by tests/fixtures/bambi/make.py
