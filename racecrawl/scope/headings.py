"""What people call the columns of a sheet of sources."""

from racecrawl.sheets import Columns

_HEADINGS = {
    "url": "网址 網址 栏目网址 栏目链接 栏目地址 列表网址 列表页 网站地址 网站链接 网页地址 链接地址 url地址 "
    "链接 連結 种子 urls source_url list_url seed_url link website address 地址 seed seeds source",
    "name": "名称 名稱 网站名称 網站名稱 站点名称 来源名称 单位名称 栏目名称 source_name site_name title 标题 "
    "site 网站 站点 来源 单位 学校 栏目",
    "paused": "暂停 暫停 已暂停 是否暂停 停用 is_paused",
    "follow": "跟随 列表规则 抓取规则",
    "notices": "通知规则 文章规则 解析规则",
    "rows_css": "列表选择器",
    "body_css": "正文选择器",
    "title_css": "标题选择器",
    "date_css": "日期选择器",
    "strip": "忽略 忽略内容",
    "delay": "延迟 延时 间隔 抓取间隔",
    "render": "渲染 需要渲染 是否渲染",
    "insecure": "忽略证书 不验证证书",
    "json_fields": "json字段 字段映射",
    "post": "post_body post内容 请求体 请求内容",
    "board_only": "只读本栏目 仅本栏目 只抓本栏目",
    "months": "月数 回溯月数 最近月数",
    "contest_pictures": "只取竞赛图片 仅竞赛图片",
}
SOURCE_COLUMNS = Columns(
    {name: others.split() for name, others in _HEADINGS.items()},
    key="url",
    foreign=["deadline", "截止日期", "截止时间", "报名截止", "报名截止日期", "报名截止时间", "fname"],
    advice="A sheet of contests is read by `racecrawl import FILE`. If these are sources, remove that column.",
)
