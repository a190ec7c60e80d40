"""The one hash that Jackline uses: BLAKE2b, 128 bits, in hex."""

from hashlib import blake2b


def hash_of(content: str | bytes, key: bytes = b"") -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return blake2b(data, digest_size=16, key=key).hexdigest()
