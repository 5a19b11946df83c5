"""NIST's markup: alternations, optional words, fragments and GLM rules."""
