"""Tell a webhook how a run ended. Its address is a secret, so it comes from the environment."""

import logging
import os
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

log = logging.getLogger(__name__)
WEBHOOK = "MASKTWEEN_WEBHOOK"
_RETRY = Retry(3, backoff_factor=1, status_forcelist=(429, 502, 503, 504), allowed_methods=None)


def notify(event: str, text: str, **details: Any) -> None:
    """A webhook that is down does not undo a run."""
    if not (address := os.environ.get(WEBHOOK, "").strip()):
        return
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # its retries would log the address
    message = {"event": event, "text": f"masktween: {text}", **details}
    try:
        with requests.Session() as session:
            session.mount("http://", HTTPAdapter(max_retries=_RETRY))
            session.mount("https://", HTTPAdapter(max_retries=_RETRY))
            session.post(address, json=message, timeout=10).raise_for_status()
    except (requests.RequestException, ValueError) as error:
        log.warning("the webhook in %s was not told: %s", WEBHOOK, type(error).__name__)
