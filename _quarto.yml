project:
  render: [report.qmd]
  output-dir: _output
  pre-render: src/shoal/render/hooks/before.py
  post-render: src/shoal/render/hooks/after.py
engines: [path: src/shoal/render/hooks/engine.js]

shoal:
  data: data/fish.csv
  group: Species
  value: Weight
  exclude: nonpositive
  family: conjugate
  transform: log
  shift: 50
  sampler: {chains: 3, draws: 5000}
  alternatives:
    Student-t on the log scale: {family: student-t, transform: log}
    Two sizes of Perch: {mixture: Perch, transform: log}
    Illustrative prior for Whitefish:  # Made up to show the method; it is no one's estimate.
      family: lognormal
      priors: {groups: {Whitefish: {mean: 600, sd: 150}}}
  standards: [ASOP 56, BARG]
  title: The weight of fish, species by species
  subject: fish caught in one Finnish lake
  units: g
  nouns: {group: species, groups: species, row: fish, rows: fish, value: weight}
  columns:
    Species: The common name of the species
    Weight: The weight of one fish
  source: >-
    Brofeldt (1917), through the Journal of Statistics Education data archive and the R package
    rrcov, arranged as in the Fish Market edition
  notes:
    - >-
      The name Parkki is hard to source. It is probably the white or silver bream,
      Abramis bjoerkna.
