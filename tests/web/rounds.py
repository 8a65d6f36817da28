"""Contests that have a schedule or two rounds."""

from racecrawl.items import Attachment, Milestone
from tests.web.desk_forms import contest, crawl, in_days

NAME = "第九届全国大学生桥梁设计大赛"
SOURCE = "https://example.edu/"
RULES = Attachment("竞赛章程.pdf", "https://bridge.example.org/rules.pdf")
FORM = Attachment("校赛报名表.docx", "https://example.edu/form.docx")


def row(role, days, time=None):
    return Milestone(role, in_days(days), f"{role}：{in_days(days)}", time=time)


def dated(database, time="17:00", event=30):
    schedule = [row("registration", 10, time), row("submission", 20), row("event", event)]
    text = f"报名于{time}截止，决赛在{in_days(event)}。"
    return crawl(database, "机器人大赛", deadline_time=time, schedule=schedule, text=text, source=SOURCE).race_id


def two_rounds(database):
    wider = {"url": "https://bridge.example.org/call", "level": "national", "attachments": [RULES]}
    race_id = crawl(
        database, f"关于举办{NAME}的通知", 30, schedule=[row("registration", 30)], source=SOURCE, **wider
    ).race_id
    own = {"attachments": [FORM], "schedule": [row("registration", 10)], "source": SOURCE}
    assert crawl(database, f"关于举办{NAME}校内选拔赛的通知", 10, **own).race_id == race_id
    return race_id


def rows_of(database, race_id):
    return [(each.role, (each.date - in_days(0)).days, each.time) for each in contest(database, race_id).schedule]
