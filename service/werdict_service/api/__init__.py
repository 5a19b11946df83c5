"""The HTTP API: thin routes over `werdict_service.operations`."""
