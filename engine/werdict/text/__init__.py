"""The rules that turn raw text into the words that are compared."""
