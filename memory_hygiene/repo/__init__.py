"""The only reader of a project. `repository.of` opens one; git gets a few large questions, never one per token."""
