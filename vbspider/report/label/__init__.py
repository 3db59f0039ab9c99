"""`vbspider label`: the page on which a user corrects saved pages, and teaches fields of their own.

server       answers the page's requests; changes carries each out
session      the folder's pages, what is saved of each, and undo
draft        what each change makes of one page's labels
entries      the fields on offer, and their values as labels and as text in a box
selection    the value in what was clicked or dragged; lines finds it within a line
posts        which post a name or a date belongs to
places       where a label stands on the page; words gives each word's box
panel        a draft as the page draws it
addresses    a saved page's real address
"""
