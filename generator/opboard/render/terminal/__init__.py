"""What the commands print, one module for each. `layout` and `blocks` hold what they share."""
