import json

import pytest

from racecrawl.extract.facts import read_facts
from racecrawl.extract.facts.category import best_category, category_labels
from racecrawl.extract.lexicon import compile_words, fold, load_lexicon
from racecrawl.items import InputError

FARMING = '[farming]\nzh = "农业养殖"\nen = "Farming"\nwords = ["插秧", "养殖", "Ploughing"]\n'


def with_file(folder, name, content, encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return load_lexicon(str(folder))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_an_operator_adds_a_category(tmp_path, encoding):
    lexicon = with_file(tmp_path, "Categories.toml", FARMING.replace("\n", "\r\n"), encoding)
    assert category_labels(lexicon)["farming"] == ("农业养殖", "Farming")
    for title in ("養殖比賽", "County ploughing contest"):
        assert best_category(read_facts(title, "", None, lexicon).categories) == "farming"
    assert "farming" not in category_labels(load_lexicon())


def test_added_words_join_the_shipped_ones(tmp_path):
    lexicon = with_file(tmp_path, "kind.toml", '[cues.contest_in_title]\nwords = ["揭榜挂帅"]')
    assert read_facts("揭榜挂帅通知", "", None, load_lexicon()).kind.kind == "other"
    for title in ("揭榜挂帅通知", "征文通知"):
        assert read_facts(title, "", None, lexicon).kind.kind == "contest"


def test_an_operator_adds_a_cue(tmp_path):
    cue = '[cues.staff_only]\nwhere = "title"\nkinds = ["other"]\nscore = 9\nwords = ["教职工"]'
    assert read_facts("教职工征文通知", "", None, with_file(tmp_path, "kind.toml", cue)).kind.kind == "other"


def test_an_operator_adds_a_deadline_cue(tmp_path):
    cue = '[cues.staff_round]\nwhere = "sentence"\nscore = -6\nwords = ["教工组"]'
    text = "教工组报名截止：2031年4月10日。学生组报名截止：2031年4月20日。"
    lexicons = load_lexicon(), with_file(tmp_path, "deadline.toml", cue)
    assert [read_facts("", text, None, each).deadline.winner.milestone.date.day for each in lexicons] == [10, 20]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("category.toml", FARMING, "name is one of"),
        ("categories.toml.txt", FARMING, "must end in .toml"),
        ("categories.toml", "[arts]\nwords = [“漆画”]", "line 2.*plain quotes"),
        ("categories.toml", '[farming]\nwords = ["插秧"]', "needs en, zh"),
        ("categories.toml", FARMING.replace("[farming]", '["农业"]'), "small letters"),
        ("categories.toml", FARMING.replace("Farming", ""), "both labels"),
        ("categories.toml", '[arts]\nwords = "漆画"', "must be a list"),
        ("categories.toml", '[arts]\nword = ["漆画"]', "'word' is none of"),
        ("categories.toml", "[arts]\nwords = [1]", "quoted words"),
        ("categories.toml", '[arts]\nwords = ["re:(漆"]', "regular expression"),
        ("categories.toml", '[arts]\nwords = ["re:漆?"]', "match everywhere"),
        ("kind.toml", '[cues.call_in_title]\nwhere = "footer"', "where is one of"),
        ("kind.toml", '[cues.call_in_title]\nkinds = ["news"]', "kinds are"),
        ("deadline.toml", '[cues.closes]\nwhere = "title"', "where is one of lead"),
        ("deadline.toml", '[cues.closes]\nrole = "entry"', "role is one of"),
        ("details.toml", "[levels.galactic]\nround = []\ntitle = []\nbody = []", "not a level"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        with_file(tmp_path, name, content)


def test_a_missing_folder_is_reported(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        load_lexicon(str(tmp_path / "absent"))


def test_latin_words_match_whole_and_in_the_plural():
    assert compile_words(["art"]).findall(fold("Start the ARTS party, ａｒｔ")) == ["arts", "art"]


def test_the_longest_word_wins_beside_an_expression():
    words = compile_words(["报", "报名", "]", "^a", "-", "re:[交寄]回"])
    assert words.findall("报名 寄回 报 ] ^a - b") == ["报名", "寄回", "报", "]", "^a", "-"]


def test_the_setting_reaches_the_extract_command(tmp_path, racecrawl):
    (tmp_path / "words").mkdir()
    (tmp_path / "words/categories.toml").write_text(FARMING, encoding="utf-8")
    (tmp_path / "in.jsonl").write_text(json.dumps({"title": "插秧比赛通知", "text": "欢迎报名。"}))
    run = racecrawl("extract", "-s", f"RACECRAWL_WORDS_DIR={tmp_path / 'words'}", str(tmp_path / "in.jsonl"))
    assert json.loads(run.stdout)["category"] == "farming"


@pytest.mark.parametrize(
    ("content", "text", "days"),
    [
        ('[cues.closes]\nwords = ["封箱"]', "封箱：2031年4月10日", [None, 10]),
        ('registration = ["揭榜"]', "揭榜：2031年4月1日至10日。提交截止：2031年4月20日", [20, 10]),
        ("[cues.closes]\nscore = -9", "报名截止：2031年4月10日", [10, None]),
        ("[points]\nclause = -9", "报名截止：2031年4月10日", [10, None]),
        ("threshold = 20", "报名截止：2031年4月10日", [10, None]),
    ],
)
def test_an_operators_deadline_words_and_points_count_beside_the_learnt_weights(tmp_path, content, text, days):
    lexicons = load_lexicon(), with_file(tmp_path, "deadline.toml", content)
    winners = [read_facts("", text, None, each).deadline.winner for each in lexicons]
    assert [each and each.milestone.date.day for each in winners] == days


@pytest.mark.parametrize("words", ["doubt = 30", "[cues.contest_in_title]\nscore = -9"])
def test_an_operators_number_overrules_the_learnt_weights(tmp_path, words):
    assert read_facts("征文通知", "", None, with_file(tmp_path, "kind.toml", words)).kind.kind == "other"
