"""One module for each page type: its item, and its declaration as `TYPE`."""
