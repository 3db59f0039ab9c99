"""From labelled pages to a model folder."""
