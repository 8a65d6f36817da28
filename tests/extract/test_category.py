import pytest

from racecrawl.extract.facts import read_facts
from racecrawl.extract.facts.category import best_category
from racecrawl.extract.lexicon import load_lexicon


@pytest.mark.parametrize(
    ("title", "text", "category"),
    [
        ("机械工程学院十佳歌手大赛", "", "performing"),
        ("马拉松摄影比赛", "", "arts"),
        ("全國程式設計競賽", "", "technology"),
        ("親子烘焙比賽", "", "crafts"),
        ("数学建模竞赛", "", "academic"),
        ("人工智能主题征文", "", "language"),
        ("Startup Pitch Night", "", "business"),
        ("新生杯通知", "篮球比赛采用五人制，篮球由体育部提供。", "sports"),
        ("Spring Contest", "Send one poem. Poetry in any form is welcome.", "language"),
        ("Spring Contest", "Anyone may take part.", "other"),
    ],
)
def test_category(title, text, category):
    assert best_category(read_facts(title, text, None, load_lexicon()).categories) == category
