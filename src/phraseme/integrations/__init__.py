"""Integrations with spaCy and scikit-learn, and a replacement for gensim's Phrases."""

from phraseme.integrations.pickle_migration import register_pickled_modules

register_pickled_modules()
