"""Talking to an endpoint that the user named, and to no other."""

import urllib.request
from typing import Any


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take keys and content to another host, and its GET's 200 would pass for a delivery."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None
