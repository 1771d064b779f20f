"""How a page is read and how its bytes are edited, whatever the layout."""
