"""An index of what runs did: their writes, the words that find them, and what shadow gates said.

It is made from the journal by whoever reads it, so a run pays for none of it, and all of it can be made again.
"""
