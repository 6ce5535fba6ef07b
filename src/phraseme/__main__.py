"""The entry point of `python -m phraseme`."""

from phraseme.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
