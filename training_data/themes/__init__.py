"""Shop pages in the markup and stylesheets of real themes, filled with invented content."""
