"""Training data that the project makes itself: generated pages and an overlay of labels."""
