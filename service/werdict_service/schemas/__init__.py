"""What calls take and give: pydantic models in, plain dictionaries out."""
