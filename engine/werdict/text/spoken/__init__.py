"""The ways in which the same speech can be written. The logic is here once, and `data/` has each language.

`rules` turns text into words. `readers` then tells the restyling kernels how else a few words may be written:
`words` reads contractions, abbreviations and spellings, and `amounts` joins the modules that read numbers.
"""
