"""A page in, statements out. `tense/` tells a current claim from history."""
