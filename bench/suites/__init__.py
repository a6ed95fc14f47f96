"""Each file here is a suite, found by its name.

A suite has a docstring, whose first line is its title, and `run(bench: Bench) -> Iterator[Row]`.
It may set `PEER` to the name of a peer other than Open3D, and raise `Skip`.
"""
