"""From files to what TeX would typeset: a tree of prose and mathematics, with places in the source."""
