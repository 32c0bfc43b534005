"""Turn page records into Markdown files and a MkDocs project."""
