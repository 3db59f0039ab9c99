"""Fields and page types that a user teaches by example.

Nothing is known of such a field but its kind. A first linear model rates the page's lines, candidates are cut from the
best lines and from what the page declares, and a second ranks them against "the page has none". Both weigh marks:
readable facts such as `label=isbn`. Linear models learn from three pages, and say why they chose.
"""
