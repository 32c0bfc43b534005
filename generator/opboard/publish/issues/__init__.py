"""Keep a GitHub issue for each family of causes: `plan` decides, and `tracker` carries it out."""
