"""Files written whole, their hashes, and the places where they lie: folders, S3 and DVC."""

from masktween.storage.files import (
    code_digest,
    content_digest,
    digest,
    files_under,
    is_litter,
    listing,
    unused,
    value_digest,
    whole,
    write_text,
)
from masktween.storage.places import Store, is_remote, localize, pinned, store_at

__all__ = [
    "Store",
    "code_digest",
    "content_digest",
    "digest",
    "files_under",
    "is_litter",
    "is_remote",
    "listing",
    "localize",
    "pinned",
    "store_at",
    "unused",
    "value_digest",
    "whole",
    "write_text",
]
