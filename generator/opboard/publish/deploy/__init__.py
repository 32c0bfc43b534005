"""Put a built site on GitHub Pages, as the whole site or as one folder of a branch."""
