"""Files as tools export them and people save them give the clean file's text, or a refusal with the cause."""

import json

import pytest

from tests.formats.reading import read, read_rows, refusal, side, stored, zipped

TURNS = [
    ("Ann Lee", "Good morning everyone, thanks for joining."),
    ("Ben Ortiz", "Thanks, I have the new figures here."),
    ("Ann Lee", "Great, we meet at 10:30 then."),
    ("Ben Ortiz", "Sales rose in every region."),
]
NAMES, TEXTS = zip(*TURNS, strict=True)
CLEAN = " ".join(TEXTS)
OTTER = "\nTranscribed by https://otter.ai\n"


def written(layout, names=NAMES):
    return "".join(
        layout.format(name=name, text=text, number=at % 2 + 1, start=5 * at, end=5 * at + 4)
        for at, (name, text) in enumerate(zip(names, TEXTS, strict=True))
    )


def in_a_folder(content, name="call.txt"):
    """Among other files each is one recording, so no count of lines gives a misreading away."""
    found = side({name: content, "other.txt": "yes"})
    return found.texts[0], (found.segments and found.segments[0]) or []


TIMED = {
    "Otter": written("{name}  0:{start:02}  \n{text}\n\n") + OTTER,
    "Zoom's saved captions": written("[{name}] 00:00:{start:02}\n{text}\n\n"),
    "Teams": "Sync-Meeting Recording\nJanuary 5, 2024, 3:00PM\n12m 3s\n\nAnn Lee started transcription\n"
    + written("\n{name}   0:{start:02}\n{text}\n")
    + "Ann Lee stopped transcription\n",
    "Teams, copied": written("{name} 0:{start:02}\n{text}\n"),
    "Teams, older": written("0:0:{start}.0 --> 0:0:{end}.0\n{name}\n{text}\n"),
    "Rev": written("{name} (00:{start:02}):\n{text}\n\n"),
    "name above time": written("{name}\n00:{start:02}\n{text}\n\n"),
    "time before name": written("0:{start:02} - {name}\n  {text}\n\n"),
    "time before label": written("[00:00:{start:02}] **{name}:** {text}\n\n"),
    "time after label": written("{name}: [00:00:{start:02}] {text}\n"),
}


@pytest.mark.parametrize("tool", TIMED)
def test_names_and_times_beside_the_turns_are_not_speech(tool):
    text, segments = in_a_folder(TIMED[tool])
    assert text == CLEAN
    assert [(one.speaker, one.start) for one in segments] == [*zip(NAMES, range(0, 20, 5), strict=True)]
    assert read_rows(CLEAN, TIMED[tool]) == [("1", CLEAN, CLEAN)]


@pytest.mark.parametrize(
    "content",
    [
        f"Speaker 1  0:00\n{CLEAN}\n{OTTER}",
        f"{CLEAN}\n{OTTER}",
        f"[00:00:00]\n{CLEAN}",
        written("{name}  \n{text}\n\n") + OTTER,
        written("[{name}] 10:01:{start:02}\n{text}\n\n"),
        written("Speaker {number}    00:00:{start:02}    {text}\n"),
        "Audio file\ncall.wav\nTranscript\n" + written("00:00:{start:02} Speaker {number}\n{text}\n"),
        "Intro\n" + written("0:{start:02}\n{text}\n"),
        written("0:{start:02} {text}\n"),
        written("[00:{start:02}.00]{text}\n"),
        "Detected language: English\n" + written("[00:{start:02}.000 --> 00:{end:02}.000]  {text}\n"),
        written("[{start}.00s -> {end}.00s]  {text}\n"),
        written("{name}\n{text}\n"),
        written("{name}\t{text}\n"),
        written("{name} - {text}\n"),
        written("{name}:{text}\n"),
        written("[{name}] {text}\n"),
        written("{name}: {text} "),
        "Interview with Ben\nDate: 5 May\nDuration: 00:12:00\n\n" + written("{name}: {text}\n"),
        written("{name}: {text}\n") + "00:05:00\nMeeting ended after 00:06:12 👋\n",
    ],
)
def test_only_what_was_said_is_read(content):
    assert in_a_folder(content)[0] == CLEAN


@pytest.mark.parametrize(
    "lines",
    [
        ["we meet at 10:30", "or at 11:45"],
        ["9:00 breakfast", "10:30 the first talk"],
        ["John 3:16", "for God so loved the world", "that he gave"],
        ["0:45", "0:30", "1:15"],
        ["The train left (10:30) and we missed it", "so we walked"],
        ["LEFT", "GO ON AND ON", "RIGHT", "GO ON", "LEFT", "AND ON", "RIGHT", "STOP"],
        ["Thank You", "and good night", "Good Morning", "to all of you"],
        ["Well - it rains", "Yes - it does", "Well - so be it", "Yes - indeed"],
        ["thanks for watching", "Transcribed by https://otter.ai"],
    ],
)
def test_speech_that_looks_like_times_or_names_stays(lines):
    assert in_a_folder("\n".join(lines))[0] == " ".join(lines)


def test_times_of_day_may_have_been_said():
    content = written("10:00:{start:02} {text}\n")
    assert "`timed-text`" in refusal(CLEAN, content).remedy
    assert read_rows(CLEAN, content, hypothesis_format="timed-text") == [("1", CLEAN, CLEAN)]
    assert read_rows(CLEAN, content, format="document")[0][2].startswith("10:00:00 Good")


@pytest.mark.parametrize(
    "name",
    [
        "Dr. Ann Lee | Acme Corp - Head of Sales and Marketing",
        "[ACME] Ann",
        "@ann",
        "123456",
        'Ann "Annie" Lee',
    ],
)
def test_one_odd_name_in_a_meeting_is_a_speaker_too(name):
    names = [name, NAMES[1]] * 2
    cues = written("00:00:{start:02}.000 --> 00:00:{end:02}.000\n{name}: {text}\n\n", names)
    text, segments = in_a_folder(f"WEBVTT\n\n{cues}", "call.vtt")
    assert (text, [one.speaker for one in segments]) == (CLEAN, names)


def test_conversations_in_a_tables_cells_lose_their_labels():
    table = 'id,text\nc1,"' + written("{name}: {text}\n") + '"\nc2,Ann Lee: Bye.\n'
    assert side({"calls.csv": table}).texts == [CLEAN, "Bye."]
    assert side({"calls.csv": table}, score_speaker_labels=True).texts[1] == "Ann Lee: Bye."


def test_labels_that_the_other_side_has_as_words_are_refused():
    headed, plain = (
        "Paris: the city of light.\nRome: the eternal city.\n",
        "paris the city of light\nrome the eternal city\n",
    )
    for sides in ((headed, plain), (plain, headed), (stored(side(headed)), plain)):
        fault = refusal(*sides)
        assert "'Paris', 'Rome'" in fault.detail and "`score_speaker_labels`" in fault.remedy
    assert read_rows(headed, plain, score_speaker_labels=True)[1][1] == "Rome: the eternal city."


def test_a_name_that_is_said_beside_its_label_is_no_cause_for_doubt():
    spoken = "Over to you, Ben. Thank you, Ann. Well done, Ben."
    labelled = "Ann: Over to you, Ben.\nBen: Thank you, Ann.\nAnn: Well done, Ben."
    assert read_rows(labelled, spoken) == [("1", spoken, spoken)]


def test_texts_with_equally_many_lines_by_chance_are_refused():
    paragraphs, segments = "{} {}\n\n{} {}\n\n".format(*TEXTS), "\n".join(TEXTS)
    for reference in (paragraphs, stored(side(paragraphs))):
        assert refusal(reference, segments).code == "unequal_lines"
    assert read_rows(paragraphs, segments, format="document") == [("1", CLEAN, CLEAN)]
    assert len(read_rows(paragraphs, segments, format="lines")) == 4
    # Lines that are out of step still break at the same words.
    assert len(read_rows(segments, "\n".join([*TEXTS[1:], "bye"]))) == 4


def test_blank_lines_at_the_end_of_a_datasets_file_need_no_partners():
    assert read_rows(stored(side("yes\nno\n\n")), "yes\nnow") == [
        ("1", "yes", "yes"),
        ("2", "no", "now"),
        ("3", "", ""),
    ]
    assert refusal(stored(side("yes\nno\n\n")), "yes").code == "unequal_counts"


@pytest.mark.parametrize("cell", ["#NAME?", "#¿NOMBRE?", "#ИМЯ?", "#N/A", "#VALUE!"])
def test_a_spreadsheets_error_in_a_csv_file_is_refused(cell):
    assert refusal(pairs=f"ref;hyp\nno;no\n- yes;{cell}\n").line == 3
    assert read_rows(pairs=f"ref;hyp;wer\n#1 fan;#metoo;{cell}\n") == [("1", "#1 fan", "#metoo")]


@pytest.mark.parametrize("printed", ["['{}']", "b'{}'", "{{'text': '{}'}}"])
def test_a_column_of_printed_python_objects_is_refused(printed):
    table = f"ref,hyp\nyes,{printed.format('yes')}\nno,{printed.format('no')}\n"
    assert "Python" in refusal(pairs=table).detail


@pytest.mark.parametrize("last", ["Average,,0.1", ",Total WER:,10%"])
def test_a_total_below_a_table_without_ids_is_refused(last):
    assert refusal(pairs=f"ref,hyp,wer\nyes,yes,0\n{last}\n").line == 3
    assert read_rows(pairs="ref,hyp\nyes,yes\naverage,\n")[1] == ("2", "average", "")


def test_notes_and_backups_in_a_folder_are_no_recordings():
    files = {"a.txt": "yes", "license.txt": "no", "a.txt~": "old", "README.md": "Our calls", "LICENSE": "MIT"}
    assert side({"r.zip": zipped(files)}).ids == ["a", "license"]


WORDS = [
    (name, word, at) for at, (name, word) in enumerate((n, w) for n, text in TURNS for w in text.split())
]


def scribe(speaker="speaker_id"):
    return [
        {"text": word, "type": "word", speaker: name, "start": at, "end": at + 1} for name, word, at in WORDS
    ]


def transcribe(channel):
    return [
        {
            "type": "pronunciation",
            "alternatives": [{"content": word}],
            "start_time": f"{at}",
            "end_time": f"{at + 1}",
        }
        for name, word, at in WORDS
        if name == NAMES[channel]
    ]


RESPONSES = {
    "ElevenLabs' webhook": {
        "type": "speech_to_text_transcription",
        "data": {"transcription": {"text": CLEAN, "words": scribe()}},
    },
    "ElevenLabs' JavaScript SDK": {"text": CLEAN, "words": scribe("speakerId"), "transcripts": None},
    "ElevenLabs' segments": {
        "segments": [{"text": "", "words": [*scribe(), {"text": "(laughs)", "type": "audio_event"}]}]
    },
    "AWS, with one channel's text after the other's": {
        "results": {
            "transcripts": [{"transcript": " ".join(TEXTS[::2] + TEXTS[1::2])}],
            "channel_labels": {
                "channels": [{"channel_label": f"ch_{n}", "items": transcribe(n)} for n in (0, 1)]
            },
            "speaker_labels": [{"channel_label": "ch_0", "segments": []}],
        }
    },
    "AWS Call Analytics": {
        "Transcript": [
            {
                "Content": text,
                "ParticipantRole": name,
                "BeginOffsetMillis": 5000 * at,
                "EndOffsetMillis": 5000 * at + 4000,
            }
            for at, (name, text) in enumerate(TURNS)
        ]
    },
}


@pytest.mark.parametrize("service", RESPONSES)
def test_a_response_gives_its_words_in_time_order_with_their_speakers(service):
    text, segments = in_a_folder(json.dumps(RESPONSES[service]), "call.json")
    assert (text, [one.text for one in segments]) == (CLEAN, [*TEXTS])
    assert len({one.speaker for one in segments}) == 2


def test_azures_display_words_keep_their_times():
    words = [
        {"displayText": "20", "offsetInTicks": 0, "durationInTicks": 1e7},
        {"displayText": "cats.", "offsetInTicks": 3e7, "durationInTicks": 1e7},
    ]
    phrase = {
        "offsetInTicks": 0,
        "durationInTicks": 4e7,
        "nBest": [{"display": "20 cats.", "displayWords": words}],
    }
    response = {"combinedRecognizedPhrases": [{"display": "20 cats."}], "recognizedPhrases": [phrase]}
    (segment,) = read("20 cats", {"h.json": json.dumps(response)})[0].hypothesis.segments[0]
    assert segment.words == [("20", 0, 1), ("cats.", 3, 4)]


@pytest.mark.parametrize(
    "layout",
    [
        "[{start}.00 - {end}.50] {text}\n",
        "[{start}.0, {end}.0] {text}\n",
        "[{start}.5s - {end}s] {text}\n",
        "{start}.00 --> {end}.50 {text}\n",
        "00:00:{start:02}:05 - 00:00:{end:02}:10\nSpeaker {number}\n{text}\n\n",
        "00;00;{start:02};05 - 00;00;{end:02};10\n{name}\n{text}\n\n",
        "{name}: {text} #00:00:{end:02}-5#\n",
        "{text} (00:00:{end:02}) ",
    ],
)
def test_seconds_frames_and_times_between_the_words_are_not_speech(layout):
    assert in_a_folder(written(layout))[0] == CLEAN


def test_bare_seconds_may_have_been_said():
    content = written("{start}.00 {end}.50 {text}\n")
    assert "`timed-text`" in refusal(CLEAN, content).remedy
    assert read_rows(CLEAN, content, hypothesis_format="timed-text") == [("1", CLEAN, CLEAN)]
    doses = "0:00 1.5 grams or\n1.5 - 2.5 grams\n0:05 a day\n"
    assert in_a_folder(doses)[0] == "1.5 grams or 1.5 - 2.5 grams a day"


def test_a_table_of_segments_may_have_clock_times():
    table = "start,end,text\n" + written('00:01:{start:02}.5,00:01:{end:02},"{text}"\n')
    text, segments = in_a_folder(table, "call.csv")
    assert (text, segments[1].start) == (CLEAN, 65.5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("['good day']\n", "Python"),
        ("b'good day'", "Python"),
        ("{'segments': [{'text': 'good day'}]}", "Python"),
        ("Transcription(text='good day', logprobs=None)", "Python"),
        ('results {\n  alternatives {\n    transcript: "good day"\n  }\n}', "protocol buffer"),
        (json.dumps("good day\nto you"), "JSON string"),
        (json.dumps("café crème"), "JSON string"),
        (json.dumps(json.dumps({"text": "good day"})), "JSON string"),
        ('```json\n{"text": "good day"}\n```', "JSON below"),
        ('Loading the model\n{\n  "text": "good day"\n}', "JSON below"),
        ('Traceback (most recent call last):\n  File "a.py"', "error message"),
        ("version https://git-lfs.github.com/spec/v1\nsize 12", "Git LFS"),
        ("@UTF8\n@Begin\n*CHI:\tgood day .", "CHAT"),
        ('#!MLF!#\n"*/a.lab"\ngood\n.', "HTK"),
        ('( arctic_a0001 "good day" )\n', "Festival"),
        ("{1}{25}good day", "MicroDVD"),
        ('<transcript><text start="0">good day</text></transcript>', "XML"),
        ("good day\tutt1\nto you\tutt2\n", "No header"),
        ("u1\tgood day\t0.9\nu2\t\t\nu3\tto you\t0.8\n", "No header"),
    ],
)
def test_a_programs_syntax_in_a_text_file_is_refused(content, cause):
    assert cause in refusal({"a.txt": "good day", "b.txt": "yes"}, {"a.txt": content, "b.txt": "yes"}).detail


@pytest.mark.parametrize("text", ['(sings "Good day")', '"Good day," she said', "['cause] it rains"])
def test_quotes_and_brackets_in_speech_are_no_syntax(text):
    assert in_a_folder(text)[0] == text


@pytest.mark.parametrize(
    "table",
    [
        "ref,hyp\nyes,yes\nRef,HYP\nno,now\n",
        "ref, hyp\nyes, yes\nref, hyp\nno, now\n",
        "| ref | hyp |\n|:---|---|\n| yes | yes |\n| no | now |\n",
        "ref | hyp\n--- | ---\nyes | yes\nno | now\n",
    ],
)
def test_a_repeated_header_and_markdowns_rule_are_no_utterances(table):
    found = [(said.strip(), heard.strip()) for _, said, heard in read_rows(pairs=table)]
    assert found == [("yes", "yes"), ("no", "now")]


def test_a_second_table_with_its_columns_in_another_order_is_refused():
    assert refusal(pairs="id,ref,hyp\nu1,a,b\nid,hyp,ref\nu2,c,d\n").line == 3


def test_a_short_row_without_an_id_is_pointed_out():
    assert "Line 3" in read(pairs="ref\thyp\nyes\tyes\nWER: 0.12\n")[1].warnings[0]
    assert not read(pairs="id\tref\thyp\nu1\tyes\tyes\nu2\tno\n")[1].warnings


def test_a_header_above_ids_and_texts_is_no_utterance():
    assert side("\nutt_id transcript\nutt1 yes\nutt2 no\n").ids == ["utt1", "utt2"]


@pytest.mark.parametrize(
    ("pieces", "text"),
    [(["good day", "to you"], "good day to you"), ([" to", "day"], "today"), (["你好", "世界"], "你好世界")],
)
def test_whisper_cpps_pieces_keep_their_words_apart(pieces, text):
    items = [{"text": piece, "offsets": {"from": at, "to": at + 1}} for at, piece in enumerate(pieces)]
    assert in_a_folder(json.dumps({"transcription": items}), "call.json")[0] == text


@pytest.mark.parametrize(("header", "row", "empty"), [("text", "{}", ""), ("text,snr", "{},1", ",")])
def test_empty_rows_that_could_be_utterances_do_not_shift_tables_without_ids(header, row, empty):
    def table(*texts):
        return {"side.csv": "\n".join([header, *(row.format(text) if text else empty for text in texts), ""])}

    reference = table("good day", "", "how are you", "bye")
    assert refusal(reference, table("good day", "uh", "", "bye")).code == "ambiguous_format"
    for texts in (["good day", "", "how are you", "bye"], ["good day", "how are you", "bye", ""]):
        assert all(said == heard for _, said, heard in read_rows(reference, table(*texts)))
