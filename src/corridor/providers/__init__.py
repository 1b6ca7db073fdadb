"""The models that can be called: one file or folder for each wire format."""
