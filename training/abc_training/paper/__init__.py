"""The experiments of "ABC: Abstract prediction Before Concreteness" (Kim et al.)."""
