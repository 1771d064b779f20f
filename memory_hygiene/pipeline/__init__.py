"""The read-only stages. `scan` calls them in a row; the flow's tasks call one each."""
