"""Files under a prefix of an S3 bucket."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from obstore.exceptions import BaseError

from opboard.buckets import open_store, reason


class Bucket:
    def __init__(self, url: str) -> None:
        self._store = open_store(url)

    def names(self, folder: str) -> list[str]:
        with _as_os_error():
            return sorted(file["path"] for file in self._store.list(folder).collect())

    def read(self, name: str) -> bytes:
        with _as_os_error():
            return bytes(self._store.get(name).bytes())

    def read_end(self, name: str, size: int) -> bytes:
        with _as_os_error():
            try:
                return bytes(self._store.get(name, options={"range": {"suffix": size}}).bytes())
            except BaseError:  # an empty file has no range to give
                return self.read(name)[-size:]

    def written(self, name: str) -> datetime:
        with _as_os_error():
            return self._store.head(name)["last_modified"]

    def write(self, name: str, data: bytes) -> None:
        with _as_os_error():
            self._store.put(name, data, use_multipart=False)

    def delete(self, name: str) -> None:
        with _as_os_error():
            self._store.delete(name)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError(reason(error)) from error
    except BaseError as error:
        raise OSError(reason(error)) from error
