"""The items, and each field and page type declared once. Nothing here imports more than the standard library and orjson."""
