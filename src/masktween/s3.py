"""Mirror an S3 prefix into the user's cache."""

import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from masktween.errors import InputError
from masktween.storage import is_litter, whole


def mirror(bucket: str, prefix: str) -> Path:
    """Download the objects under `prefix`, unless exactly these have been downloaded before."""
    prefix = f"{prefix.rstrip('/')}/".lstrip("/")
    try:
        client = boto3.client("s3")
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        tags = {
            name: entry["ETag"]
            for page in pages
            for entry in page.get("Contents", [])
            if _is_plain_file(name := entry["Key"].removeprefix(prefix))
        }
        if not tags:
            raise InputError(f"s3://{bucket}/{prefix}: no such folder")
        state = hashlib.sha256(json.dumps([bucket, prefix, tags]).encode()).hexdigest()
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder = cache / "masktween" / "s3" / state[:32]
        if not folder.exists():
            with whole(folder) as draft, ThreadPoolExecutor(8) as pool:

                def download(name: str) -> None:
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    client.download_file(bucket, prefix + name, str(draft / name))

                list(pool.map(download, tags))
    except (BotoCoreError, ClientError) as error:
        raise InputError(f"s3://{bucket}/{prefix}: {error}") from error
    return folder


def _is_plain_file(name: str) -> bool:
    """Not a folder's marker, litter, or a key such as `../x` that would land outside the mirror."""
    return all(part and not is_litter(part) for part in name.split("/"))
