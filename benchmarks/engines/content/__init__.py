"""What the sites hold on the first night, and the edits before the second. Nothing here knows of an engine."""
