"""A form gives what the API gives, or says beside the right control why not."""

from textwrap import fill
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.backends import running_backend
from tests.service.callers import Service, file, succeeded
from tests.web.browsers import Visitor, refusals
from werdict_service.web.list_boxes import LIST_BOXES

PAIR = {"reference": "a b c d", "hypothesis": "a x c d"}


@pytest.fixture
def visitor(service, team):
    return Visitor(service, team.key)


def ended(team, job_id):
    return succeeded(team.get(f"/v1/jobs/{job_id}", wait=60))


def test_pasted_lines_can_be_compared_with_the_same_text_from_the_api(visitor, team):
    pasted = ended(team, visitor.score(reference="a b\r\nc d\r\n", hypothesis="a x\r\nc"))
    assert pasted["result"] == team.score("a b\nc d\n", "a x\nc")["result"]


def test_every_kind_of_control_reaches_the_job(visitor, team):
    form = {
        "language": " en ",
        "domain": "medical",
        "keep_case": "true",
        "extra_metrics": ["cer", "chrf"],
        "keywords": "1,000 mg, aspirin\r\n\r\nmetformin = 10",
        "replacements": "gonna = going to\r\nok => okay",
        "concepts": "stop = stop, call off",
        "vocabulary": "a\r\nb c",
        "name": "run",
        "system": "model",
        "tags": "x, y",
        "metadata": '{"cost_per_hour": 0.36}',
    }
    job = ended(team, visitor.score(**PAIR, **form))
    options = {
        "language": "en",
        "domain": "medical",
        "keep_case": True,
        "extra_metrics": ["cer", "chrf"],
        "keywords": {"1,000 mg": 1, "aspirin": 1, "metformin": 10},
        "replacements": {"gonna": "going to", "ok": "okay"},
        "concepts": {"stop": ["stop", "call off"]},
        "vocabulary": ["a", "b", "c"],
    }
    assert job["metadata"] == {"cost_per_hour": 0.36}
    assert job["options"] == team.score(options=options)["options"]
    assert (job["name"], job["system"], job["tags"], job["visibility"]) == (
        "run",
        "model",
        ["x", "y"],
        "team",
    )


@pytest.mark.parametrize(
    ("form", "control", "words"),
    [
        ({"reference": "", "hypothesis": ""}, "reference", "nothing to score"),
        ({"normalizer": "lower", "keep_case": "true"}, "keep_case", "needs the normalizer"),
        ({"replacements": "a = b\nc"}, "replacements", "line 2"),
        ({"replacements": "a = b\na = c"}, "replacements", "has a line already"),
        ({"keywords": "a = much"}, "keywords", "not a number"),
        ({"extra_metrics": ["rouge"]}, "extra_metrics", "cer"),
        ({"tags": "t" * 101}, "tags", "100 characters"),
        ({"hypothesis_2": "b", "system_2": "s" * 201}, "system_2", "200 characters"),
        ({"hypothesis_2": "b\0"}, "hypothesis_2", "NUL"),
        ({"hypothesis_3": ("{", "broken.json")}, "hypothesis_3", "broken.json"),
        ({"reference": "", "dataset": "absent"}, "dataset", "no dataset"),
        ({"reference": ("a", "said.txt"), "hypothesis": ""}, "hypothesis", "hypothesis"),
        ({"labels": ("id,kind\nz,x", "labels.csv")}, "labels", "names none"),
    ],
)
def test_a_refusal_is_beside_its_control_and_leaves_no_job(visitor, team, form, control, words):
    form = {name: file(*value) if isinstance(value, tuple) else value for name, value in form.items()}
    shown = refusals(visitor.post("/", **PAIR | form))
    assert list(shown) == [control] and words in shown[control]
    assert team.get("/v1/jobs", team=team.name)["items"] == []


def test_one_table_can_hold_both_sides(visitor, team):
    table = file("id,reference,hypothesis\nu1,a b,a\nu2,c d,c d\n", "pairs.csv")
    job = ended(team, visitor.score(pairs=table, reference="", hypothesis=""))
    assert (job["utterances"], job["result"]["metrics"]["error_rate"]) == (2, 0.25)


def test_tables_on_the_same_references_are_ranked(visitor, team):
    tables = [
        file(f"id,ref,hyp\nu1,a b,{text}\n", f"{name}.csv") for name, text in (("old", "a"), ("new", "a b"))
    ]
    reply = visitor.post("/", pairs=tables, labels=file("id,sector\nu1,food\n", "labels.csv"))
    jobs = [ended(team, job_id) for job_id in parse_qs(urlsplit(reply.location).query)["job"]]
    assert {job["name"]: job["result"]["metrics"]["errors"] for job in jobs} == {"old.csv": 1, "new.csv": 0}
    assert team.get(f"/v1/jobs/{jobs[0]['id']}/slices", by="sector")["items"][0]["value"] == "food"


def test_pasted_text_is_not_in_the_encoding_of_the_files(visitor, team):
    job_id = visitor.score(reference=file("cat", "said.txt"), hypothesis="猫", encoding="cp1251")
    assert team.get(f"/v1/jobs/{ended(team, job_id)['id']}/utterances")["items"][0]["hypothesis"] == "猫"


def test_a_rescore_keeps_a_list_that_is_too_long_to_show_unless_it_is_dropped(visitor, team):
    options = {"vocabulary": [f"w{number}" for number in range(10_001)], "glm": "gonna => going to\n"}
    path = f"/jobs/{team.score('gonna', 'going to', options=options | {'normalizer': 'standard'})['id']}"
    assert "its 10,001 lines apply" in visitor.get(f"{path}/details").text
    for drop, outcome in (([], (0, True)), (["glm", "vocabulary"], (2, False))):
        new = visitor.post(f"{path}/rescore", normalizer="standard", drop=drop).location.split("/")[-1]
        metrics = ended(team, new)["result"]["metrics"]
        assert (metrics["errors"], "oov_rate" in metrics) == outcome


phrases = st.text('ab1 ,=>"\\\n，', min_size=1, max_size=6)


@given(
    st.fixed_dictionaries(
        {
            "keywords": st.dictionaries(phrases, st.sampled_from([1, 0.1, 10, 1e-7])),
            "replacements": st.dictionaries(phrases, st.just("") | phrases),
            "concepts": st.dictionaries(phrases, st.lists(phrases)),
            "vocabulary": st.lists(phrases),
        }
    )
)
def test_any_list_comes_back_from_its_box_as_it_was(lists):
    for name, box in LIST_BOXES.items():
        read = box.read("\n".join(box.lines(lists[name])))
        assert (dict.fromkeys(read, 1) if name == "keywords" and isinstance(read, list) else read) == lists[
            name
        ]


@pytest.mark.parametrize("width", [12, 25, 40, 75])
def test_prose_is_one_utterance_however_it_is_wrapped(visitor, team, width):
    said = (
        "In 2020 we sold 15 units, 20 more than in Q1, and 3 of them (the red ones) came back, so 1 in 5 did."
    )
    heard = said.replace("units", "unit")
    whole = team.score(said, heard)["result"]["metrics"]
    for reference in (fill(said, width), file(said)):
        job = ended(team, visitor.score(reference=reference, hypothesis=fill(heard, width + 5)))
        assert (job["utterances"], job["result"]["metrics"]) == (1, whole)


@pytest.mark.parametrize(("words", "utterances"), [(4, 1), (7, 2)])
def test_prose_beside_a_file_is_read_by_line_only_if_their_lines_end_alike(visitor, team, words, utterances):
    said = ["we", "sold", "more", "units", "than", "in", "May", "and", "most", "of", "them", "came", "back"]
    reference, hypothesis = (f"{' '.join(said[:cut])}\n{' '.join(said[cut:])}" for cut in (7, words))
    job = ended(team, visitor.score(reference=file(reference), hypothesis=hypothesis))
    assert (job["utterances"], job["result"]["metrics"]["errors"]) == (utterances, 0)


@pytest.mark.parametrize("side", ["reference", "hypothesis"])
def test_a_file_is_refused_under_its_own_side_whatever_its_name(visitor, side):
    for broken in (b"utt_1 a\nutt_1 b\n", b"\xff\x00\xfe\x01", b"PK\x03\x04 cut short"):
        sides = {name: file(broken if name == side else "utt_1 a\n", "text") for name in PAIR}
        assert list(refusals(visitor.post("/", **sides))) == [side]


def test_relabelling_keeps_sharing_and_metadata_and_deleting_forgets_the_views(visitor, team):
    job = team.score(name="old", system="kept", metadata={"cost_per_hour": 1})
    path = f"/jobs/{job['id']}"
    visitor.post(f"{path}/sharing", visibility="organization")
    visitor.post(f"{path}/labels", name="", system="kept", tags="a, b")
    assert team.get(f"/v1{path}") == job | {"name": None, "tags": ["a", "b"], "visibility": "organization"}
    assert visitor.get(f"{path}/errors").status_code == 200
    visitor.post(f"{path}/delete")
    assert visitor.get(f"{path}/errors").status_code == 404


def test_a_rate_above_one_is_shown_and_explained(visitor, team):
    text = visitor.get(f"/jobs/{team.score('yes', 'no no no')['id']}").text
    assert ">300.00%<" in text and "−200.00%" in text and "A rate can pass 100%" in text


@pytest.mark.parametrize("texts", [("", ""), ("", "a"), ("a", ""), ("a", "a")])
def test_pages_hold_for_undefined_and_perfect_rates(visitor, team, texts):
    job = team.score(*texts, options={"extra_metrics": ["cer", "bleu"], "keywords": ["z"]})
    paths = [f"/jobs/{job['id']}{view}" for view in ("", "/utterances", "/errors", "/slices", "/details")]
    for path in (*paths, f"/comparisons/{team.compare(job, job)['id']}", "/history"):
        assert visitor.get(path).status_code == 200, path


def test_a_new_server_says_what_to_do_next_and_unfinished_jobs_can_be_cancelled(tmp_path):
    with running_backend(tmp_path, scoring=False) as backend:
        service = Service(backend)
        visitor = Visitor(service, service.new_team().key)
        for path, advice in {"/history": "Score the example", "/datasets": "Add your references"}.items():
            assert advice in visitor.get(path).text
        path = f"/jobs/{visitor.score(**PAIR)}"
        assert "Waiting for a worker" in visitor.get(f"{path}/errors").text
        visitor.post(f"{path}/cancel")
        assert "This job was cancelled" in visitor.get(path).text


def test_a_mistyped_address_stays_a_problem_document_for_the_api(visitor):
    for reply in (visitor.client.get("/histroy"), visitor.get("/v1/histroy")):
        assert (reply.status_code, reply.mimetype) == (404, "application/problem+json")
