"""The columns of a sheet of contests: what `export` calls them, and what people do."""

import unicodedata
from datetime import datetime
from typing import NamedTuple

from racecrawl.extract.lexicon import fold
from racecrawl.sheets import Columns
from racecrawl.store.sql import key_of


class Column(NamedTuple):
    zh: str
    en: str
    width: int
    others: str = ""  # further headings that are read, the surest first


COLUMNS = {
    "id": Column("编号", "ID", 7, "序号 序號 no no. #"),
    "status": Column("状态", "Status", 10),
    "kind": Column("通知类型", "Kind", 10),
    "title": Column(
        "标题",
        "Title",
        50,
        "竞赛名称 比赛名称 赛事名称 大赛名称 競賽名稱 比賽名稱 標題 活动名称 竞赛项目 项目名称 通知标题 fname "
        "contest_name competition_name contest_title event_name 竞赛 比赛 赛事 contest competition 名称 名稱 name",
    ),
    "category": Column("类别", "Category", 14, "分类 類別 分類 竞赛类别 比赛类别 赛事类别 竞赛类型 比赛类型 类型 type"),
    "level": Column("级别", "Level", 12, "級別 竞赛级别 比赛级别 赛事级别 等级 层次"),
    "deadline": Column(
        "截止日期",
        "Deadline",
        12,
        "报名截止日期 報名截止日期 报名截止时间 报名截止 報名截止 截稿日期 截稿时间 截止 截止日 deadline_date "
        "registration_deadline submission_deadline closing_date due_date due closes 截止时间 截止時間 "
        "报名时间 报名日期 報名時間 报名起止时间",
    ),
    "deadline_time": Column("截止时刻", "Deadline time", 14, "截止時刻 closing_time"),
    "published": Column(
        "发布日期",
        "Published",
        12,
        "发布时间 發布日期 發佈日期 通知日期 publish_date published_date publication_date posted updatetime 更新时间",
    ),
    "organizers": Column(
        "主办单位", "Organisers", 30, "主办方 主办 主辦單位 主办机构 组织单位 organizer organiser host"
    ),
    "eligibility": Column("参赛对象", "Eligibility", 24, "參賽對象 参赛资格 面向对象 对象"),
    "fee": Column("费用", "Fee", 12, "报名费 参赛费 参赛费用 費用 entry_fee"),
    "prize": Column("奖项", "Prize", 16, "奖金 奖励 獎項 獎金 prizes award"),
    "place": Column("地点", "Place", 16, "比赛地点 举办地点 地點 location venue"),
    "registration_url": Column("报名链接", "Registration link", 30, "报名网址 报名地址 報名網址 报名入口"),
    "url": Column(
        "链接", "Link", 40, "原文链接 通知链接 竞赛链接 比赛链接 链接地址 网址 連結 網址 官网 竞赛官网 website line"
    ),
    "urls": Column("全部链接", "All links", 30),
    "source": Column("来源", "Source", 30),
    "images": Column("图片", "Pictures", 30, "圖片 海报 图片链接 图片地址 imageuri image_url image picture poster"),
    "attachments": Column("附件", "Attachments", 30),
    "deadline_evidence": Column("截止依据", "Deadline sentence", 40),
    "text": Column("正文", "Text", 60, "内容 內容 通知内容 详情 简介 竞赛简介 content description details"),
    "revision": Column("版本", "Revision", 9),
    "record_key": Column("记录标识", "Record key", 18),
}
CONTEST_NAMES = [name for name in COLUMNS if name not in ("kind", "source", "revision")]
NOTICE_NAMES = [name for name in COLUMNS if name not in ("id", "status", "urls", "record_key")]

CONTEST_COLUMNS = Columns(
    {name: [each.zh, each.en, *each.others.split()] for name, each in COLUMNS.items()}, key="title"
)

STATUS_LABELS = {
    "new": ("待审核", "New"),
    "published": ("已发布", "Published"),
    "rejected": ("已拒绝", "Rejected"),
    "deleted": ("已删除", "Deleted"),
}
KIND_LABELS = {"contest": ("竞赛", "Contest"), "result": ("结果", "Result"), "other": ("其他", "Other")}


def title_key(title: str | None) -> str:
    return "".join(fold(unicodedata.normalize("NFKC", title or "")).split())


def record_key(race_id: int, created: datetime, title: str | None) -> str:
    """Tells an exported row its contest, however that is edited later. A copy of the row, renamed, does not fit."""
    return f"r{race_id}-{key_of(f'{created:%Y%m%d%H%M%S} {title_key(title)}')[:10]}"
