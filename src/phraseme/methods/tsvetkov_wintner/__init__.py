"""The method of Tsvetkov and Wintner (2014): features, labels from a bitext, and classifiers."""
