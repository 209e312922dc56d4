"""The judge: a user-supplied language model that checks pairs beside the shipped model. Its output is untrusted."""
