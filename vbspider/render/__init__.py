"""From HTML to a snapshot, in a browser."""
