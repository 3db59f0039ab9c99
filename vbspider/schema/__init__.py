"""The items, with each field and each page type declared once."""
