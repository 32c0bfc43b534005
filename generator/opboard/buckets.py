"""S3 and servers like it, reached through the standard AWS_* variables."""

import os
import re
from datetime import timedelta
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import S3Store

from opboard.errors import ServiceError

if TYPE_CHECKING:
    from obstore.store import S3Config


def open_store(url: str, *, anonymous: bool = False) -> S3Store:
    """The files under `s3://bucket/prefix`."""
    bucket, _, prefix = url.partition("://")[2].partition("/")
    if not re.fullmatch(r"[\w.-]+", bucket, re.ASCII):
        raise ServiceError(f"{url} names no bucket. Write s3://BUCKET/PREFIX.")
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL", "")
    if endpoint and not re.fullmatch(r"https?://[!-~]+", endpoint):
        raise ServiceError("AWS_ENDPOINT_URL must be a URL that starts with http or https.")
    config: S3Config = {"endpoint": endpoint.rstrip("/")} if endpoint else {}
    if anonymous:
        config["skip_signature"] = True
    try:
        return S3Store(
            bucket,
            prefix=prefix.strip("/") or None,
            config=config,
            client_options={"allow_http": endpoint.startswith("http:"), "timeout": "300s"},
            retry_config={"max_retries": 5, "retry_timeout": timedelta(seconds=60)},
        )
    except (BaseError, ValueError) as error:
        raise ServiceError(f"Cannot open {url}: {reason(error)}") from error


def reason(error: Exception) -> str:
    """The server's own words if it gave any; obstore adds a page of debugging text."""
    if "incorrectly configured region" in str(error):  # obstore does not follow S3's redirect
        return "the bucket is in another region. Set AWS_REGION to it."
    said = re.search(r"<Message>(.*?)</Message>", str(error))
    return said[1] if said else str(error).partition("\n")[0]
