"""The web app for discovery and review: a loopback HTTP server and the pages in `static/`."""
