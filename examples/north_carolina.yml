# Rare events in 100 counties, each drawn toward its neighbours, and mapped.
data: ../data/nc_sids.csv
map: ../data/nc_sids.geojson
group: NAME
count: SID74
exposure: BIR74
per: 1000
title: Sudden infant deaths in North Carolina, 1974–78
nouns: {group: county, event: death, exposure: birth}
source: Cressie (1993), through the R package spData
