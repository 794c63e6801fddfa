# `make docs` builds the manual into build/site. docs/website.py gives the site the repository's own layout.
site_name: Ballyhoo
site_dir: build/site
hooks: [docs/website.py]

nav:
  - Home: README.md
  - Tutorial:
      - First steps: docs/tutorial.md
      - The notebook: examples/tutorial.ipynb.md
  - How-to guides:
      - Use the environments: docs/python-api.md
      - Train: docs/training.md
      - Bring your own network or learner: docs/your-own-learner.md
      - Run the benchmark: docs/benchmark.md
      - Tune a learner: docs/tuning.md
      - Compare agents: docs/evaluation.md
      - See why one agent is better: docs/contrast.md
      - Run seeds and sweeps: docs/sweeps.md
      - Use other trainers: docs/integrations.md
      - Use language models: docs/language-models.md
      - Play and watch: docs/playing.md
      - Add a game: docs/adding-a-game.md
  - Reference:
      - Circus Divas: docs/circus-divas.md
      - Step Right Up: docs/step-right-up.md
      - Functions and classes: docs/reference.md
      - Command line: docs/command-line.md
      - Formats and compatibility: docs/formats.md
      - Glossary: docs/glossary.md
      - Changelog: CHANGELOG.md
  - Methods:
      - Solvers: docs/solvers.md
      - The expert: docs/expert.md
      - The best play: docs/perfect-play.md
      - Results: docs/results.md
      - Architecture: docs/architecture.md

# Results and source files are reached by links.
not_in_nav: |
  *

validation:
  links:
    anchors: warn
    unrecognized_links: warn
    absolute_links: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.top, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: red, accent: red }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: red, accent: red }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search:
      separator: '[\s\-.,:!=\[\]()"`/]+'
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            members_order: source
            filters: ["!^_"]
            merge_init_into_class: true
            separate_signature: true
            docstring_section_style: list
            line_length: 88
