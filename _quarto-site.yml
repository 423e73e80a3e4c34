# `quarto render --profile site` builds the static site in _site/.
project:
  type: website
  output-dir: _site
  # The reports are rendered by site/prepare.py, which skips those that have not changed.
  pre-render: site/prepare.py
  render:
    - "!report.qmd"
    - index.qmd
    - docs/*.md
    - site/*.qmd
    - site/gallery/*.qmd
    - site/studies/*.qmd
  resources:
    - data/*.{csv,geojson}
    - examples/*.yml
    # The gallery's data are public, so it offers every result file but the record of the run.
    - site/reports/*/report.{html,pdf,docx}
    - site/reports/*/results.{json,xlsx}
    - site/reports/*/{cover.png,groups.csv,posterior.nc}
    - site/reports/*/index.html
    - site/reports/*/*/{report.html,groups.csv}

website:
  title: Shoal
  favicon: site/shoal.svg
  page-navigation: true
  bread-crumbs: false
  search: {type: overlay}
  navbar:
    logo: site/shoal.svg
    logo-alt: ""
    left:
      - {text: Gallery, href: site/gallery.qmd}
      - {text: Studies, href: site/studies.qmd}
      - {text: Manual, href: docs/guide.md}
      - {text: Python, href: site/reference.qmd}
  sidebar:
    - id: studies
      contents:
        - site/studies.qmd
        - auto: site/studies/*.qmd
    - id: manual
      contents:
        - section: Start
          contents:
            - docs/guide.md
            - docs/data.md
            - docs/choosing.md
        - section: Price insurance
          contents:
            - docs/portfolio.md
            - docs/rating.md
            - docs/losses.md
            - docs/catastrophe.md
            - docs/scoring.md
        - section: Compare groups
          contents:
            - docs/league.md
            - docs/places.md
            - docs/many.md
        - section: Check a model
          contents:
            - docs/validation.md
            - docs/holdout.md
            - docs/audit.md
        - section: Edit and publish
          contents:
            - docs/documents.md
            - docs/styling.md
            - docs/suppression.md
            - docs/publishing.md
        - section: Look something up
          contents:
            - docs/cli.md
            - docs/spec.md
            - docs/python.md
            - site/reference.qmd
            - docs/results.md
            - docs/models.md
            - docs/values.md
        - section: Judge or change Shoal
          contents:
            - docs/performance.md
            - docs/article.md
            - docs/architecture.md

lang: en-GB
execute:
  daemon: false
  echo: false
format:
  html:
    theme: [default, site/site.scss]
    css: site/fonts.css
    filters: [site/title.lua]
    toc: true
    tbl-colwidths: false
    html-math-method: mathml
    crossrefs-hover: false
    highlight-style: a11y
