from werdict.model.options import Options
from werdict.text.normalizer import normalizer_for


def words(text, **options):
    """The words under `standard` unless another normalizer is named, with one space between them."""
    return " ".join(normalizer_for(Options(**{"normalizer": "standard", **options})).words(text))
