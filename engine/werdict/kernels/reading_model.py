"""The form in which the text rules hand the other ways of saying a word to the restyling kernels."""

# A word's traits. Number words and figures, with any glue between them, are read together as one snippet.
FIGURE, NUMBER, GLUE = 1, 2, 4
# Glue that also belongs to an amount when it is before it, as a currency is, or after it, as a unit is.
LEADS, TRAILS = 128, 2048
# A VARIANT is read alone. A HOST is read together with a CLITIC after it, and a word that ASKS with any word.
VARIANT, HOST, CLITIC, ASKS = 8, 16, 32, 64
# What keeps a join from making or removing a negation. `in` is a PREFIX, and `into` is HARMLESS.
NEGATION, PREFIX, HARMLESS = 256, 512, 1024
# A NUMBER that is only a letter of a number word, as most Thai letters are. It is read only near figures.
FRAGMENT = 4096
AMOUNT = FIGURE | NUMBER

# A snippet's first byte. Only a hypothesis is rewritten, and into number words only if the reference has any.
REFERENCE, HYPOTHESIS, FACING_WORDS = b"rhw"

# A snippet's readings are records, ended by a NUL. Each has a type (one byte), the start and end of what it
# stands for (two bytes each, counting the snippet's bytes without spaces), a length (two bytes) and content.
HEADER = 7
# The type is a place in STYLE_KINDS plus one, with this added if the content is words and not a pattern.
REWRITE = 64

# A pattern is bytes to match, with alternatives between these.
OPEN, BAR, CLOSE = 1, 2, 3
# Marks that a pattern's path collects. The paths of the two sides may not both have the same one,
# except GROUPED; and UNGROUPABLE also excludes GROUPED.
SPELLED, EXPANDED, GROUPED, UNGROUPABLE = 4, 5, 6, 7
