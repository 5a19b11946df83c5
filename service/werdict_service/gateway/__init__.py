"""The HTTP server in front of the application. Only work holds a thread; waiting for a client never does."""
