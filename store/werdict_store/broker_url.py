"""The TLS options of a Redis URL, which Celery and redis-py would each read in a way of their own."""

import ssl
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

_CHECKS = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_OPTIONAL, "none": ssl.CERT_NONE}


def split_broker_url(url: str) -> tuple[str, dict[str, Any]]:
    """Return the URL without its TLS options, and those as redis-py's arguments. They verify by default."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    tls: dict[str, Any] = {name: query.pop(name) for name in list(query) if name.startswith("ssl_")}
    if parts.scheme != "rediss":
        if tls:
            raise ValueError("Options for TLS need rediss://")
        return url, {}
    check = _CHECKS.get(tls.get("ssl_cert_reqs", "required").lower().removeprefix("cert_"))
    if check is None:
        raise ValueError("ssl_cert_reqs must be required, optional or none")
    by_name = check != ssl.CERT_NONE and tls.get("ssl_check_hostname", "").lower() not in ("0", "false", "no")
    address = parts._replace(query=urlencode(query)).geturl()
    return address, tls | {"ssl_cert_reqs": check, "ssl_check_hostname": by_name}
