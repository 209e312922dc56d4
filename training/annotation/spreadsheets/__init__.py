"""Labelling by people, in spreadsheets: section 3.4 of the thesis."""
