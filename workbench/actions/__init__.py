"""One module a verb or workflow. Each returns a Plan and writes nothing."""
