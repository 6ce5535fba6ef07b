"""Counts in messages."""


def format_count(count: int, singular: str, plural: str | None = None) -> str:
    """Return "1 word" or "1,200 words". `plural` defaults to `singular` with an s."""
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"
