"""Top errors and the filters that they lead to, against counting steps one by one."""

from collections import Counter

from hypothesis import given

from tests.analysis.builders import corpus_of, pairs_of, scored, selected

PAIRS = pairs_of(["a", "b", "c", "d"])


def steps_of(result):
    return [(row, step) for row, utterance in enumerate(result.utterances) for step in utterance.alignment]


def ranked(counter):
    return sorted(counter.items(), key=lambda entry: (-entry[1], entry[0]))


@given(PAIRS)
def test_top_errors_count_the_steps_and_lead_to_their_utterances(pairs):
    result = scored(pairs, cuts=[len(pairs) // 2])
    analysis, steps = result.error_analysis(None), steps_of(result)
    substituted = [(row, step[1:3]) for row, step in steps if step.op == "substitution"]
    listed = [
        ((entry["reference"], entry["hypothesis"]), entry["count"]) for entry in analysis["substitutions"]
    ]
    assert listed == ranked(Counter(pair for _, pair in substituted))
    for pair, _ in listed:
        rows = sorted({row for row, other in substituted if other == pair})
        assert selected(result, word=pair[0], replaced_by=pair[1]) == rows
    for op in ("deletion", "insertion"):
        found = [(row, step.reference or step.hypothesis) for row, step in steps if step.op == op]
        listed = [(entry["word"], entry["count"]) for entry in analysis[f"{op}s"]]
        assert listed == ranked(Counter(word for _, word in found))
        assert selected(result, error=op) == sorted({row for row, _ in found})
        for word, _ in listed:
            assert selected(result, word=word, error=op) == sorted(
                {row for row, other in found if other == word}
            )


@given(PAIRS)
def test_each_word_has_its_accuracy(pairs):
    result = scored(pairs, cuts=[1])
    analysis, steps = result.error_analysis(None), steps_of(result)
    said = Counter(step.reference for _, step in steps if step.reference)
    hits = Counter(step.reference for _, step in steps if step.op == "hit")
    accuracies = {entry["word"]: entry["accuracy"] for entry in analysis["words"] if entry["count"]}
    assert accuracies == {word: hits[word] / count for word, count in said.items()}
    assert {entry["word"] for entry in analysis["never_right"]} == said.keys() - hits.keys()
    assert sum(kind["errors"] for kind in analysis["kinds"]) == result.metrics.errors
    assert selected(result, word="a") == sorted({row for row, step in steps if "a" in step[1:3]})


def test_sorting_puts_the_worst_first_and_keeps_ties_in_order():
    result = scored([("a b", "a"), ("a", "a"), ("a b c d e f", "a b c d"), ("", "x"), ("c d", "d"), ("", "")])
    assert selected(result, sort="errors") == [2, 0, 3, 4, 1, 5]
    assert selected(result, sort="error_rate") == [3, 0, 4, 2, 1, 5]
    assert selected(result, sort="errors", reverse=True, error="deletion") == [4, 0, 2]
    assert selected(result, error="none") == [1, 5]


def test_utterances_are_found_by_id_or_by_a_word_as_it_is_typed():
    corpus = corpus_of([("Acme wins", "acne wins"), ("b", "b"), ("c", "c")], ids=["call-1", "call-12", "x"])
    result = scored(corpus, cuts=[1])
    assert selected(result, id="call-12") == [1]
    assert selected(result, id="call") == []
    assert selected(result, id_contains="call") == [0, 1]
    assert selected(result, word="ACME", replaced_by="Acne") == [0]
    assert selected(result, word="absent") == selected(result, word="!") == []
