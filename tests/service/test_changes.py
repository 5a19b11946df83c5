"""Every change of a comparison, and the history's loose filters."""

import csv

from tests.service.callers import ids


def test_every_utterance_word_and_slice_can_be_listed(team):
    def run(errors):
        rows = [
            {
                "id": f"u{row}",
                "reference": f"w{row} " * 4,
                "hypothesis": f"w{row} " * (4 - errors(row)),
                "speaker": f"s{row}",
            }
            for row in range(330)
        ]
        return team.score(utterances=rows, options={"normalizer": "none"})

    comparison = team.compare(run(lambda row: row >= 320), run(lambda row: (1 + row % 3) * (row < 325)))
    path, stored = f"/v1/comparisons/{comparison['id']}", comparison["result"]
    worse = sorted([*range(321), 322, 323], key=lambda row: ((row >= 320) - 1 - row % 3, row))
    listed = team.pages(f"{path}/utterances", change="worse")
    assert (
        ids(listed) == [f"u{row}" for row in worse] and listed[:50] == stored["utterances"]["most_worsened"]
    )
    for kind in ("utterances", "words"):
        totals = [
            team.get(f"{path}/{kind}", change=way)["total"] for way in ("worse", "better", "unchanged", "any")
        ]
        assert totals == [323, 5, 2, 328]
        table = team.send("GET", f"{path}/export?table={kind}").text
        assert len(list(csv.reader(table.splitlines()))) == 1 + 328
    slices = {each["value"]: each for each in team.pages(f"{path}/slices", by="speaker")}
    assert [each["difference"] for each in slices.values()] == sorted(
        (e["difference"] for e in slices.values()), reverse=True
    )
    assert len(slices) == 330 and all(slices[each["value"]] == each for each in stored["slices"][0]["items"])


def test_the_history_is_searched_by_title_and_in_any_case(team, other):
    other.score(system="ZEBRA-large", tags=["NIGHTLY"])
    jobs = [
        team.score(system="Zebra-Large", tags=["Nightly"]),
        team.score(name="zebra by night", tags=["nightly"]),
        team.score(name="other", system="zebra-large"),
    ]

    def found(**query):
        return [
            ids(jobs).index(name) for name in ids(team.pages("/v1/jobs", limit=1, team=team.name, **query))
        ]

    assert found(name="zeb") == [1, 0] and sorted(found(name="zeb", sort="error_rate")) == [0, 1]
    assert found(name=f"Job {jobs[2]['id'][:8]}") == [2]
    assert (found(system="Zebra-Large"), found(system="Zebra-Large", any_case=True)) == ([0], [2, 0])
    assert (found(tag="NIGHTLY"), found(tag="NIGHTLY", any_case=True)) == ([], [1, 0])
