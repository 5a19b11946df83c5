from scripts.generate_client_types import TARGET, client_types


def test_the_types_of_replies_are_those_of_the_openapi_document():
    assert TARGET.read_text() == client_types(), "Run: make client-types"
