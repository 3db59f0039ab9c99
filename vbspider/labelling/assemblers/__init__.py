"""One assembler for each item type: it asks for the tasks' answers, and fills the item."""
