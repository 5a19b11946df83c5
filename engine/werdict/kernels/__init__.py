"""The numba loops. They see only arrays: every rule about text stands in `werdict.text`."""
