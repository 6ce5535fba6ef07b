site_name: phraseme
site_description: Find multiword expressions and terms in text.
site_dir: build/site
use_directory_urls: false
exclude_docs: hooks/
hooks: [docs/hooks/references.py]

theme:
  name: readthedocs
  highlightjs: false  # It would load a script from another site.

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc: { permalink: true }
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            # Shared options are added to the docstrings at import time.
            force_inspection: true
            filters: ["!^_"]
            heading_level: 3
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - index.md
  - Getting started:
      - getting-started/installation.md
      - getting-started/lexicographer.md
      - getting-started/translator.md
      - getting-started/corpus-linguist.md
      - getting-started/nlp-engineer.md
  - How-to:
      - how-to/browser.md
      - how-to/usage.md
      - how-to/review.md
      - how-to/sketches.md
      - how-to/annotate.md
      - how-to/terms.md
      - how-to/termbase.md
      - how-to/parallel.md
      - how-to/check.md
      - how-to/judging.md
      - how-to/languages.md
      - how-to/large-corpora.md
      - how-to/spark.md
      - how-to/gensim.md
      - how-to/mwetoolkit.md
  - Reference:
      - reference/commands.md
      - reference/api.md
      - reference/input.md
      - reference/exports.md
      - reference/patterns.md
      - reference/evaluation.md
      - reference/language-toml.md
      - reference/glossary.md
      - reference/benchmarks.md
      - reference/architecture.md
  - Methods:
      - methods/models.md
      - methods/candidates.md
      - methods/citation-forms.md
      - methods/measures.md
      - methods/zilio.md
      - methods/tsvetkov-wintner.md
