import pytest

from racecrawl.extract.facts import read_facts
from racecrawl.extract.lexicon import load_lexicon


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("主办单位：教务处、校团委\n承办单位：数学学院", ["教务处", "校团委"]),
        ("一、主办单位\n江城大学\n江城市科学技术协会\n二、承办单位\n物理学院", ["江城大学", "江城市科学技术协会"]),
        ("主办：省科协办公室 协办：学生会", ["省科协办公室"]),
        ("主办单位：校团委\n联合主办：图书馆\n承办单位：学生会", ["校团委", "图书馆"]),
        ("指導單位：文化部\n主辦單位：東港鎮公所\n協辦單位：東港國小", ["東港鎮公所"]),
        ("大赛由工业和信息化部与中国高等教育学会联合主办，江城大学承办。", ["工业和信息化部", "中国高等教育学会"]),
        ("活动由市文联指导，市作家协会、晚报社，以及市图书馆等单位主办。", ["市作家协会", "晚报社", "市图书馆"]),
        ("主办单位：省青年 联 合会 市图书馆", ["省青年联合会", "市图书馆"]),
        ("大赛由江城大学 和 市图书馆主办。", ["江城大学", "市图书馆"]),
        ("现组织参加省数学会主办的竞赛。", ["省数学会"]),
        ("大赛由中国力学学会主办。校赛由土木学院主办。", ["中国力学学会", "土木学院"]),
        ("为丰富校园生活，校工会决定举办教职工歌唱比赛。", ["校工会"]),
        ("花蓮縣文化局為推廣閱讀，舉辦小說徵文。", ["花蓮縣文化局"]),
        ("为丰富校园生活，学校决定举办歌唱比赛。", []),
        ("主办单位：校团委\n申报对象：全体学生", ["校团委"]),
        ("主办单位：校团委 申报对象：全体学生", ["校团委"]),
        ("主办单位：校团委 作品要求：原创", ["校团委"]),
        ("主办单位：校团委\n奖项设置：一等奖", ["校团委"]),
        ("主办单位：省力学学会 02参赛对象 本科生", ["省力学学会"]),
        ("主办单位：江城大学 教务处", ["江城大学教务处"]),
        ("主办单位为省数学会、省物理学会，是省内最大的竞赛。", ["省数学会", "省物理学会"]),
        ("大赛由青松科技和中国海洋学会主办。", ["青松科技", "中国海洋学会"]),
        ("大赛由教务处和社会与人口学院主办。", ["教务处", "社会与人口学院"]),
        ("主办单位：江城市文化、广电和旅游局、市图书馆", ["江城市文化、广电和旅游局", "市图书馆"]),
        ("主办单位：青松、白鹭、江城大学", ["青松", "白鹭", "江城大学"]),
        ("大赛由 研究 生院和 校团委 联合主办。", ["研究生院", "校团委"]),
        ("大赛由省力学学会（以下简称学会）主办。", ["省力学学会"]),
        ("全国赛由中国力学学会主办。我校举办选拔赛，本次比赛由教务处主办。", ["教务处"]),
        ("江城大学传媒学院是本次大赛的主办方。", ["江城大学传媒学院"]),
        ("据主办方市青年联合会负责人介绍，大赛设三个赛道。", ["市青年联合会"]),
        ("欢迎报名。\n教务处\n2031年4月1日\n附件：报名表", ["教务处"]),
        ("欢迎报名。\n教务处", ["教务处"]),
        ("主办单位：校团委\n时间：五月。\n教务处\n2031年4月1日", ["校团委"]),
        ("欢迎报名。\n承办单位：\n学生会", []),
        ("In May, the U.S. Fern Bureau has launched a contest.", ["U.S. Fern Bureau"]),
        ("主办单位有权使用参赛作品。最终解释权归主办方所有。", []),
        (
            "Organised by the Leeds Camera Club and Northlight Trust. Enter now.",
            ["Leeds Camera Club", "Northlight Trust"],
        ),
        ("It is hosted by the Department of Arts and Culture.", ["Department of Arts and Culture"]),
        ("The race is run by volunteers. It is hosted by St. Anne's School.", ["St. Anne's School"]),
        ("This spring, Maple Library is hosting a poetry contest.", ["Maple Library"]),
        ("The Royal Fern Society (RFS) is pleased to announce its prize.", ["The Royal Fern Society"]),
        ("We are excited to announce a contest. Ask the organizers\nfor details.", []),
        ("Organizer: Bay Runners\nDate: May 2", ["Bay Runners"]),
        ("Organizers\nAda Moss, Fern University\nLi Wen (Oak Institute)\nContact", ["Ada Moss", "Li Wen"]),
    ],
)
def test_hosts(text, hosts):
    assert read_facts("", text, None, load_lexicon()).organizers == hosts


def test_a_forwarded_notice_names_its_host_in_the_title():
    assert read_facts("【轉知】海洋委員會「海廢創作競賽」", "", None, load_lexicon()).organizers == ["海洋委員會"]


def test_who_only_passes_a_call_on_is_not_its_host():
    assert read_facts("关于组织参加省数学竞赛的通知", "欢迎报名。\n教务处", None, load_lexicon()).organizers == []


def test_an_operator_keeps_a_name_whole(tmp_path):
    (tmp_path / "organizers.toml").write_text('whole_names = ["电子学院、微电子学院"]', "utf-8")
    facts = read_facts("", "大赛由电子学院、微电子学院和教务处主办。", None, load_lexicon(str(tmp_path)))
    assert facts.organizers == ["电子学院、微电子学院", "教务处"]
