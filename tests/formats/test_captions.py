"""Repeated cues and speakers' labels, and the real speech that looks like them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import read, read_rows, refusal, side


def vtt(*cues, header="WEBVTT"):
    timed = [cue if isinstance(cue, tuple) else (start, start + 1, cue) for start, cue in enumerate(cues)]
    return f"{header}\n\n" + "".join(
        f"{start // 60:02.0f}:{start % 60:06.3f} --> {end // 60:02.0f}:{end % 60:06.3f}\n{text}\n\n"
        for start, end, text in timed
    )


def turns(content, **settings):
    found = side(content, **settings)
    return [(turn.speaker, turn.text) for turn in found.segments[0]]


SENTENCES = st.lists(st.lists(st.sampled_from(["no", "go"]), min_size=1, max_size=3), min_size=1, max_size=5)


@given(
    SENTENCES, st.sampled_from(["<u>{}</u>", '<font color="#00ff00">{}</font>']), st.booleans(), st.booleans()
)
def test_a_moving_highlight_counts_each_word_once_and_a_real_repeat_twice(sentences, mark, pauses, labelled):
    sentences = [["well", "then"], *sentences]
    cues, label = [], "[SPEAKER_00]: " * labelled
    for words in sentences:
        for place in range(len(words)):
            cues += [label + " ".join(words)] * (pauses and place > 0)
            cues.append(label + " ".join([*words[:place], mark.format(words[place]), *words[place + 1 :]]))
    expected = [word for words in sentences for word in words]
    assert side(vtt(*[(2 * n, 2 * n + 2, cue) for n, cue in enumerate(cues)])).texts[0].split() == expected


def stream(ticks):
    return f"WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:{ticks},LOCAL:00:00:00.000"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (vtt((0, 8, "a b")) + vtt((0, 8, "a b"), (8, 9, "a b"), (9, 10, "c")), "a b a b c"),
        (vtt((0, 6, "a b")) + vtt((6, 12, "a b")) + vtt((12, 13, "a b"), (13, 14, "c")), "a b c"),
        (vtt((0, 8, "a b")).rstrip() + vtt((0, 8, "a b"), (8, 9, "c")), "a b c"),
        (vtt((0, 2, "no")) + vtt((7, 8, "no")), "no no"),
        (
            vtt((0, 1, "no"), (3, 4, "a"), header=stream(0)) + vtt((0, 1, "no"), header=stream(540000)),
            "no a no",
        ),
        (vtt((0, 1, "<v Ann>yes"), (0, 1, "<v Bob>yes")), "yes yes"),
        (vtt((0, 0, "no"), (0, 0, "no")), "no no"),
        (vtt("<i>Go</i> now", "Go <i>now</i>"), "Go now Go now"),
        (vtt("a\\hb&nbsp;c&amp;nbsp;d it&amp;#39;s&lrm;"), "a b c d it's"),
        (vtt("9:00–5:00", "open\n9:00 -> 5:00\ndaily"), "9:00–5:00 open 9:00 -> 5:00 daily"),
    ],
)
def test_each_word_counts_as_often_as_it_was_said(content, text):
    assert side(content).texts == [text]


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("[SPEAKER_00]: ", "[SPEAKER_01]: ", ("SPEAKER_00", "SPEAKER_01")),
        ("(speaker 0)", "(speaker ?) ", ("speaker 0", "speaker ?")),
        ("[speaker 0]\n", "[speaker 1]\n", ("speaker 0", "speaker 1")),
        ("[Speaker:0] ", "[Speaker:1] ", ("Speaker:0", "Speaker:1")),
        ("Speaker A: ", "Speaker B: ", ("Speaker A", "Speaker B")),
        ("SPEAKER: S1\n", "SPEAKER: S2\n", ("S1", "S2")),
        ("So Young Kim:\n", "Second Officer:\n", ("So Young Kim", "Second Officer")),
        ("A: ", "B: ", ("A", "B")),
        ("Lee, Ann (she/her): ", "Bob's iPhone: ", ("Lee, Ann (she/her)", "Bob's iPhone")),
        ("ann lee: ", "bob: ", ("ann lee", "bob")),
        (">> ANN: ", ">> BOB: ", ("ANN", "BOB")),
        ("张伟：", "李娜：", ("张伟", "李娜")),
    ],
)
@pytest.mark.parametrize("write", [vtt, lambda *lines: "\n".join(lines)])
def test_labels_are_speakers(first, second, names, write):
    content = write(f"{first}hi, you", f"{second}note: it rains", f"{first}bye")
    assert turns(content) == [(names[0], "hi, you"), (names[1], "note: it rains"), (names[0], "bye")]
    assert read_rows("hi, you\nnote: it rains bye", content)[0][2] == "hi, you note: it rains bye"


def test_a_label_holds_until_the_next():
    content = vtt("Ann: a", "b", "c", "Bob: d", "e", "f", "Ann: g", "h")
    assert [speaker for speaker, _ in turns(content)] == ["Ann"] * 3 + ["Bob"] * 3 + ["Ann"] * 2


@pytest.mark.parametrize(
    "lines",
    [
        ["Note: it rains", "Note: it pours", "Warning: it floods"],
        ["He said: go", "He said: stop"],
        ["Step Two: mix", "Important Notice: bake"],
        ["Good news: a", "Bad news: b", "Good news: c"],
        ["Paris: a city", "Paris: a city"],
        ["Step 1: mix", "Step 2: bake"],
        ["Here is the plan: we leave", "at 9:30 sharp"],
        ["Star Wars: a new hope"],
        ["we met", "Paris: a city", "of light", "and love"],
        ["Paris: 20", "Rome: 25", "Oslo: 9", "Bern: 14", "Riga: 11"],
        ["Channel 4: the news", "is next"],
        ["the speaker 1 is broken", "John 3:16 says so"],
        ["他说：你好", "他说：再见"],
    ],
)
def test_a_colon_in_speech_stays_speech(lines):
    assert side(vtt(*lines)).texts == side("\n".join(lines), format="document").texts == [" ".join(lines)]


def test_labels_that_were_said_can_be_scored():
    assert side(vtt("Ann: a", "Bob: b"), score_speaker_labels=True).texts == ["Ann: a Bob: b"]


def test_labels_are_removed_from_utterances_too():
    assert side("Agent: a\n\nCaller: b\nAgent: c", format="lines").texts == ["a", "", "b", "c"]
    assert side("u1 [SPEAKER_00]: a [SPEAKER_01]: b\nu2 c [SPEAKER_TURN] d").texts == ["a b", "c d"]
    assert read_rows(pairs="ref,hyp\na,Speaker 0: a\n") == [("1", "a", "a")]


@pytest.mark.parametrize(
    "content",
    [
        vtt("- Ann: a b\n- Bob: c"),
        vtt("Ann: a", "b", "Bob: c"),
        "a\nAnn: b\nBob: c\nAnn:",
        "a b\n[SPEAKER_01]: c",
    ],
)
def test_labels_that_stand_only_where_the_speaker_changes(content):
    assert side(content).texts == ["a b c"]


def test_an_id_before_a_colon_is_no_speaker():
    assert side("U1 Paris: a\nU2 Rome: b").ids == ["U1", "U2"]


@pytest.mark.parametrize("layout", ["说话人{}：{}\n", "說話者 {}: {}\n", "说话人 {} 00:0{time}\n{}\n\n"])
def test_the_chinese_word_for_speaker_is_a_label_though_it_starts_with_says(layout):
    said = [(1, "大家好。"), (2, "谢谢。"), (1, "开始吧。")]
    found = turns("".join(layout.format(*turn, time=time) for time, turn in enumerate(said)))
    assert [(int(speaker[-1]), text) for speaker, text in found] == said
    assert side("他说：你好。\n她说：再见。\n他说：好。").texts[0].startswith("他说")


def test_a_soft_line_break_parts_two_words():
    assert side(vtt(r"good\nmorning")).texts == ["good morning"]


def test_speakers_who_say_nothing_are_not_taken_for_words():
    stm = "call 1 A 0 1\ncall 1 B 1 2\ncall 1 C 2 3 hello\n"
    assert read_rows({"r.stm": stm}, "a black cab")[0][1:] == ("hello", "a black cab")


def test_lines_keep_their_speakers_when_blank_ones_follow():
    corpus, _ = read("Ann: hi\nBo: hello\nAnn: bye\n\n", "hi\nhello\nbye\n", format="lines")
    assert corpus.reference.speakers == ["Ann", "Bo", "Ann"]


SRT = "1\n00:00:01,000 --> 00:00:02,000\na b\n\n2\n00:00:03,000 --> 00:00:04,000\nc\n"
NUMBERED_VTT = "WEBVTT\n\n" + SRT.replace(",", ".")


@pytest.mark.parametrize(
    "content",
    [
        SRT.replace("000\n", "000 "),
        SRT.replace("000\n", "000  X1:40 X2:600 Y1:20 Y2:50\n"),
        SRT.replace(" --> ", "\xa0-->\xa0"),
        SRT.replace("\n2\n", "\n1a\n"),
        NUMBERED_VTT.replace("000\n", "000 align:start position:0% "),
        NUMBERED_VTT.replace("\n\n", "\n"),
        NUMBERED_VTT.replace("\n", "\n\n"),
    ],
)
def test_untidy_cues_keep_their_text_and_lose_their_numbers(content):
    assert side(content).texts == ["a b c"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (SRT.replace("04,000", "04,000 Ann"), 6),
        (SRT.replace("2\n", "2 "), 5),
        (SRT.replace("-->", "→"), 2),
        (SRT.replace("-->", "->"), 2),
        (f"{SRT}\n3\n", 9),
        ("WEBVTT\n\na b c\n", 3),
    ],
)
def test_cues_that_cannot_be_told_from_their_text_are_refused(content, line):
    assert refusal("a b c", content).line == line


@pytest.mark.parametrize("content", [SRT, NUMBERED_VTT])
def test_joined_files_whose_times_start_again_are_not_interleaved(content):
    following = content.replace("a b", "d").replace("c\n", "e\n")
    assert "start again" in refusal("a b c d e", f"{content}\n{following}").detail
    assert side(f"{content}\n{content}").texts == ["a b c"]
