"""A client for each service, which describes its runs in the terms of `collect.model`."""
