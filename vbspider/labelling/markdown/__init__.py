"""Chosen passages as plain text and as Markdown. Page text is escaped, so it never turns into markup.

document   nests passages and pictures in lists, quotes and tables, and writes them
structure  what the boxes around a passage mean
notation   a passage's words: raised, lowered and struck text, and formulas
inline     those words as one line of Markdown
code, formulas, pictures, tables, tabs
"""

from vbspider.labelling.markdown.document import write
from vbspider.labelling.markdown.notation import plain_text

__all__ = ["plain_text", "write"]
