"""Why a page came out as it did: the report, and the same view served for labelling."""
