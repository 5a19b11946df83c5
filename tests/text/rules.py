from werdict.model.options import Options
from werdict.text.normalizer import normalizer_for


def words(text, **options):
    """The normalized words, with one space between them."""
    return " ".join(normalizer_for(Options(**options)).words(text))
