site_name: sulearn
strict: true
use_directory_urls: false  # so that site/index.html opens without a server
hooks: [scripts/manual.py]
watch: [README.md, config, examples, src]

theme:
  name: material
  font: false  # no request leaves the page
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.betterem
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_source: false

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /results/

# Paths start at the repository's root: see scripts/manual.py.
nav:
  - Home: README.md
  - Label a table:
      - Tutorial: docs/tutorial.md
      - Sorting in a browser: docs/browser.md
      - Asking: docs/asking.md
      - Texts and photos: docs/texts-and-photos.md
      - The command line: docs/command-line.md
      - Files: docs/files.md
      - Checks without labels: docs/checks.md
      - The model file: docs/model-file.md
  - Python:
      - The library: docs/library.md
      - Examples: docs/examples.md
      - API reference: docs/api.md
      - API of the other methods: docs/api-methods.md
  - Methods:
      - Pair likelihood: docs/pair-likelihood.md
      - Choosing questions: docs/questions.md
      - The paper's method: docs/su.md
      - Baselines: docs/baselines.md
      - Methods since the paper: docs/later-methods.md
  - Results:
      - The benchmark: docs/benchmark.md
      - The reproduction: docs/reproduction.md
      - The data: docs/data.md
      - Performance: docs/performance.md
  - Run experiments:
      - The workflow: docs/workflow.md
      - The splits: docs/splits.md
      - Configuration: config/README.md
      - Your own method: docs/extending.md
      - Tables and figures: docs/outputs.md
      - Slurm: docs/slurm.md
  - The project:
      - Developing: docs/developing.md
      - Changelog: CHANGELOG.md
