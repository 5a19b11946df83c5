from datetime import datetime, timedelta

import pytest

from tests.service.callers import ids, outcome


@pytest.fixture(scope="module")
def history(service):
    """A team's jobs and another's shared ones, oldest first, all with one tag. Each rate occurs twice."""
    team, other = service.new_team(), service.new_team()
    tag = team.name
    team.add_dataset()
    jobs = []
    for number in range(8):
        caller = other if number % 3 == 0 else team
        labels = {
            "name": f"Nightly run-{number} {'模型评测' if number == 5 else 'Größe'}",
            "system": f"{tag}-{number % 2}",
            "tags": [tag, f"half-{number // 4}"],
            "visibility": "organization" if number % 3 < 2 else "team",
        }
        jobs.append(caller.score("a b c d", " ".join("abcd"[: number % 4]), **labels))
        other.score(**labels | {"visibility": "team"})
    jobs += [team.score("", "a", tags=[tag]) for _ in range(2)]
    return team, tag, jobs


@pytest.fixture(autouse=True, params=["rare", "common"])
def both_query_plans(request, monkeypatch):
    """A history this small would otherwise always be searched by its rarest filter."""
    if request.param == "common":
        monkeypatch.setattr("werdict_store.catalog.history._COMMON", 1)


@pytest.mark.parametrize("limit", [1, 3, 10, 11])
def test_pages_follow_each_order_without_gap_or_repeat(history, limit):
    team, tag, jobs = history
    rated, unrated = jobs[:8], sorted(ids(jobs[8:]))
    by_rate = ids(sorted(rated, key=lambda job: (job["result"]["metrics"]["error_rate"], job["id"])))
    expected = {
        "-created_at": ids(jobs)[::-1],
        "created_at": ids(jobs),
        "error_rate": by_rate + unrated,
        "-error_rate": by_rate[::-1] + unrated[::-1],
    }
    for sort, order in expected.items():
        assert ids(team.pages("/v1/jobs", tag=tag, sort=sort, limit=limit)) == order
        unfiltered = ids(team.pages("/v1/jobs", sort=sort, limit=limit))
        assert [job_id for job_id in unfiltered if job_id in order] == order


def test_filters(history):
    team, tag, jobs = history

    def found(**query):
        listed = team.pages("/v1/jobs", sort="created_at", limit=2, **{"tag": tag} | query)
        by_rate = team.pages("/v1/jobs", sort="-error_rate", limit=2, **{"tag": tag} | query)
        assert sorted(ids(by_rate)) == sorted(ids(listed))
        return [ids(jobs).index(job["id"]) for job in listed]

    assert found(team=team.name) == [1, 2, 4, 5, 7, 8, 9]
    assert found(team=jobs[0]["team"]) == [0, 3, 6]
    assert found(visibility="team") == [2, 5, 8, 9]
    assert found(team=team.name, visibility="organization") == [1, 4, 7]
    assert found(team="nobody") == found(team=jobs[0]["team"], visibility="team") == []
    assert found(tag="", system=f"{tag}-1") == [1, 3, 5, 7]
    assert found(tag=[tag, "half-1"]) == found(tag=f"half-1,{tag}") == [4, 5, 6, 7]
    assert found(name="NIGHT 3") == found(name="Nightly run-3 GRÖSSE") == [3]
    assert found(name="评测") == [5]
    assert found(name="%") == found(name="daily") == []
    assert found(status="succeeded") == list(range(10))
    assert found(status="failed") == []
    assert found(since=jobs[2]["created_at"], until=jobs[5]["created_at"]) == [2, 3, 4]
    in_delhi = datetime.fromisoformat(jobs[8]["created_at"]) + timedelta(hours=5.5)
    assert found(since=in_delhi.isoformat().replace("+00:00", "+05:30")) == [8, 9]
    assert found(until="2001-02-03") == []


def test_filter_by_dataset_and_version(team):
    name = f"set of {team.name}"
    team.add_dataset(name)
    first = team.score_on(name)
    team.add_dataset(name, ["a", "b"])
    second = team.score_on(name)
    team.score()
    assert ids(team.pages("/v1/jobs", dataset=name)) == ids([second, first])
    assert ids(team.pages("/v1/jobs", dataset=f"{team.name}/{name}@1")) == ids([first])
    assert team.pages("/v1/jobs", dataset=f"nobody/{name}") == []


def test_a_new_job_does_not_shift_the_next_page(team):
    older = [team.score() for _ in range(3)]
    cursor = team.get("/v1/jobs", team=team.name, limit=1)["next_cursor"]
    team.score()
    assert ids(team.get("/v1/jobs", team=team.name, cursor=cursor)["items"]) == ids(older[1::-1])


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("cursor=nonsense", "invalid_cursor"),
        ("cursor=%C3%A9", "invalid_cursor"),
        ("limit=0", "invalid_field"),
        ("status=done", "invalid_field"),
        ("since=yesterday", "invalid_field"),
        ("since=0001-01-01T00:00:00%2B14:00", "invalid_field"),
        ("system=%00", "invalid_field"),
        ("sytem=a", "unknown_field"),
    ],
)
def test_bad_queries_are_refused(team, query, code):
    assert outcome(team.refused("GET", f"/v1/jobs?{query}")) == (422, code)


def test_a_cursor_belongs_to_its_order(history):
    team = history[0]
    cursor = team.get("/v1/jobs", limit=1)["next_cursor"]
    assert team.refused("GET", f"/v1/jobs?sort=error_rate&cursor={cursor}")["code"] == "invalid_cursor"
