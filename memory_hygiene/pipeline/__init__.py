"""The stages that write no memory. `scan` calls them in a row; the flow's tasks call one each."""
