"""Learning a user's own fields and page types from labelled pages. labelling/own_fields describes the models."""
