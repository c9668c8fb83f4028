"""Searching for an instance at which a statement fails. Only the kernel can confirm one.

A statement is grounded at a horizon and a dimension (`grounding`), attacked in floating point
(`sampling`, `climbing`, `optimising`), and a promising point is made exact (`rounding`, `confirming`).
"""
