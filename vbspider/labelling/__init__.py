"""From a block tree to a typed item.

Each decision is a task: it lays out rows (passages, or candidates for a field), and a scorer scores them. Later tasks
read the scores of earlier ones. A CRF per page type then weighs the scores against the order of the page.
"""
