"""Small pages with a site's usual menu and footer around them."""

SITE = "http://school.example"
LIST = f"{SITE}/board/list.htm"
TITLES = [
    "关于举办第三届校园纸桥承重比赛的通知",
    "图书馆寒假期间开放时间调整说明",
    "湖畔夜跑接力赛志愿者招募启事",
    "实验楼东侧道路临时封闭的公告",
    "秋季学期社团海报设计征集办法",
]
PROSE = "<p>参赛队伍由三名在校学生组成，作品须为原创，并在现场完成搭建和加载测试。</p>" * 12


def page(content, head=""):
    menu = "".join(
        f'<li><a href="/{n}.htm">{name}</a></li>' for n, name in enumerate(["首页", "学院概况", "创新创业教育"])
    )
    return (
        f'<html><head>{head}</head><body><div class="nav"><ul>{menu}</ul></div>{content}'
        '<div class="footer">版权所有 示例学院 地址：湖滨路一号</div></body></html>'
    )


def rows(template, count=5):
    return "".join(
        template.format(href=f"/info/{700 + n}.htm", title=title, cut=title[:9], day=f"{n + 11}")
        for n, title in enumerate(TITLES[:count])
    )


def board(count=5):
    return "<ul>" + rows('<li><a href="{href}">{title}</a><span>2025-03-{day}</span></li>', count) + "</ul>"
