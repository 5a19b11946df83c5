"""The queries behind the service. Each takes an open session; `access` holds the rule of who sees what."""
