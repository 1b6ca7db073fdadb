"""Values: the codec between typed values and the journal, and the checks on what callers give."""
