name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Shoal checks each entry against the code and data, so an old cache is safe to restore.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/shoal
            site/reports
          key: site-${{ github.sha }}
          restore-keys: site-
      - run: ./run pytest tests/studies -m slow
      - run: ./run quarto render --profile site
      - name: Check every link, offline and on a phone
        run: ./run pytest tests/website -m ""
        env:
          SHOAL_SITE: _site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
