# For `mkdocs serve`. The plugin adds the generated pages and sets everything else.
site_name: <<title|json>>
docs_dir: <<content>>
theme: material
plugins:
  - opboard
