"""Text for GitHub: the pull request's comment and annotations, and tracker issues."""
