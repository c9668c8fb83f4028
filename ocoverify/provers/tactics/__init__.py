"""Proofs written by hand: the author gives the steps, and searches justify them."""
