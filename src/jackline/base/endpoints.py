"""Talking to an endpoint that the user named, and to no other."""

import urllib.request
from typing import Any
from urllib.parse import urlsplit


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take keys and content to another host, and its GET's 200 would pass for a delivery."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def is_http_url(url: str) -> bool:
    """With a host, and without a user or a password, which messages would show."""
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not parts.username
    except ValueError:
        return False
