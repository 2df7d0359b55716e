"""A prefix on S3. Credentials and AWS_ENDPOINT_URL are boto3's affair."""

import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from masktween.errors import InputError, StorageError
from masktween.storage.cache import cached
from masktween.storage.files import is_litter, value_digest

_ATTEMPTS = 13  # with random waits that double, about 40 s in all
_THREADS = 8


class Prefix:
    def __init__(self, uri: str) -> None:
        self.address = uri
        self._bucket, _, prefix = uri.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.rstrip('/')}/".lstrip("/")
        attempts = int(os.environ.get("AWS_MAX_ATTEMPTS", _ATTEMPTS))
        config = Config(retries={"mode": "standard", "total_max_attempts": attempts})
        with self._explained():
            self._client = boto3.client("s3", config=config)

    def names(self) -> list[str]:
        keys = (
            entry.get("Key") or entry["Prefix"].removesuffix("/")
            for page in self._pages("", Delimiter="/")
            for entry in page.get("Contents", []) + page.get("CommonPrefixes", [])
        )
        return sorted(filter(_is_plain, {key[len(self._prefix) :] for key in keys}))

    def state(self, name: str) -> str:
        return value_digest(self._tags(name))

    def fetched(self, name: str, scratch: Path) -> Path:
        self._download(self._tags(name), scratch)
        return scratch / name

    def read(self, name: str) -> bytes | None:
        with self._explained():
            try:
                found = self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)
            except self._client.exceptions.NoSuchKey:
                return None
            return bytes(found["Body"].read())

    def write(self, name: str, content: bytes) -> None:
        with self._explained():
            self._client.upload_fileobj(io.BytesIO(content), self._bucket, self._prefix + name)

    def remove(self, name: str) -> None:
        with self._explained():
            self._client.delete_object(Bucket=self._bucket, Key=self._prefix + name)

    def mirror(self) -> Path:
        """All of it, which is downloaded unless exactly these objects have been before."""
        if not (tags := self._tags("")):
            raise InputError(f"{self.address}: no such folder")
        return cached([self._bucket, self._prefix, tags], lambda to: self._download(tags, to))

    def _tags(self, name: str) -> dict[str, str]:
        """Of the object of that name, or of those in the folder of that name."""
        return {
            key: entry["ETag"]
            for page in self._pages(name)
            for entry in page.get("Contents", [])
            if _is_plain(key := entry["Key"].removeprefix(self._prefix))
            and (not name or f"{key}/".startswith(f"{name}/"))
        }

    def _pages(self, name: str, **options: str) -> Iterator[Any]:
        with self._explained():
            yield from self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=self._prefix + name, **options
            )

    def _download(self, tags: dict[str, str], folder: Path) -> None:
        def download(name: str) -> None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            self._client.download_file(self._bucket, self._prefix + name, str(folder / name))

        with self._explained(), ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(download, tags))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError) as error:
            raise StorageError(f"{self.address}: {error}") from error


def _is_plain(name: str) -> bool:
    """Not a folder's marker, litter, or a key such as `../x` that would land outside a copy."""
    return all(part and not is_litter(part) for part in name.split("/"))
