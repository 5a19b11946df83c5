"""The commands that call a server. None of them loads NumPy, numba or the service."""
