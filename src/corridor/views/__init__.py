"""Read models of the journal. None of them runs a flow's code."""
