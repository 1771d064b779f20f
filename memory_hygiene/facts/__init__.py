"""One module for each kind of fact: read it from a page, check it at a revision, repair it. `kinds` lists them."""
