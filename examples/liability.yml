# Increased limit factors and deductible credits, from losses that are cut off at policy limits.
data: ../data/loss_alae.csv
value: Loss
limit: Limit
title: General liability losses under policy limits
units: $
basis: indemnity only, without allocated expenses
source: Frees and Valdez (1998), from the Insurance Services Office, by way of the R package CASdatasets.
