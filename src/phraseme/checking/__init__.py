"""Terminology QA: checking that a translation uses the approved terms of a glossary."""
