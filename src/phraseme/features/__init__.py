"""Features: numbers that describe each candidate, computed from `evidence`.

Each family has one module, which declares a `FeatureFamily`; `registry` lists them. Feature names
and family names are stored in models and lexicons, and must not change.
"""
