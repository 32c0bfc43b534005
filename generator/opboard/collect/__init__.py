"""Fetch a run's files and job list from GitHub, GitLab or S3 into a folder.

Each of `services/` describes its runs in the terms of `model`. `runs` chooses among them, `gather`
fetches one and pairs its artifacts with its jobs, and `folder` writes the result.
"""
