import random
from datetime import date

import pytest

from racecrawl.extract.facts.deadline import MAX_DATES, read_deadline
from racecrawl.extract.lexicon import fold, load_lexicon

MONDAY = date(2025, 3, 3)


def read(body, title="通知", published=MONDAY):
    text = f"{title}\n{body}"
    return read_deadline(text, fold(text), published, load_lexicon())


def answer(body, **given):
    winner = read(body, **given).winner
    return winner and f"{winner.milestone.date} {winner.milestone.time or ''}".strip()


SIMPLIFIED = [
    ("报名时间：3月17日前", "2025-03-17"),
    ("有意者请于3月14日（周五）下午五点半前把回执发给辅导员。", "2025-03-14 17:30"),
    ("报名时间：3月10-14日\n比赛时间：3月22日", "2025-03-14"),
    ("3月20日为报名的最后一天。", "2025-03-20"),
    ("有意者请于3月20日前与王老师联系。", "2025-03-20"),
    ("如有疑问请于3月20日前与王老师联系。", None),
    ("请在3月20日前加入比赛QQ群。", "2025-03-20"),
    ("即日起至3月20日，登录官网即可参赛。", "2025-03-20"),
    ("请于3月20日前将作品打包发邮箱。", "2025-03-20"),
    ("请于3月20日前径送本局。", "2025-03-20"),
    ("请在本周五之前报名。", "2025-03-07"),
    ("请在周四中午12点前找班长报名。", "2025-03-06 12:00"),
    ("报名截止到本周五(3.07)晚上十点", "2025-03-07 22:00"),
    ("报名将于明晚8点截止。", "2025-03-04 20:00"),
    ("请于12号前交作品。", "2025-03-12"),
    ("稿件请在4月底前寄到编辑部。", "2025-04-30"),
    ("截稿：二〇二五年四月十五日", "2025-04-15"),
    ("报名截止：２０２５．４．１４　２４：００", "2025-04-14 24:00"),
    ("征集期：发布之日至2025年7月31日。", "2025-07-31"),
    ("报名从3月5日开始，4月2日结束。", "2025-04-02"),
    ("组委会即日起至5月10日开放接收稿件。", "2025-05-10"),
    ("各系须于3月21日提交参赛材料。", "2025-03-21"),
    ("（一）报名阶段（3月5日—3月25日）\n（二）初赛阶段（4月1日—4月10日）", "2025-03-25"),
    ("1.宣传发动、组队报名（3月5日至20日）\n2.决赛（4月9日）", "2025-03-20"),
    ("阶段 | 时间\n报名 | 3.5-3.28\n作品提交 | 4.1-4.20\n决赛 | 5.10", "2025-03-28"),
    ("3月5日-3月28日 网上报名\n4月12日 初赛\n5月10日 决赛", "2025-03-28"),
    ("3月5日-3月28日\n网上报名\n4月12日\n初赛", "2025-03-28"),
    ("报名时间 | 比赛时间 | 地点\n3月5日-28日 | 4月12日 | 体育馆", "2025-03-28"),
    ("报名开始时间：2025-03-05 09:00 报名结束时间：2025-03-28 17:00", "2025-03-28 17:00"),
    ("报名时间：3月5日10:00至3月12日17:00\n缴费截止：3月10日\n抽签公布：3月20日", "2025-03-12 17:00"),
    ("选手须为2007年4月1日前出生。报名截止日期为3月30日。", "2025-03-30"),
    ("原定3月10日截止的报名延长至3月24日。", "2025-03-24"),
    ("报名截止时间由3月10日延长到3月24日18时。", "2025-03-24 18:00"),
    ("决赛延期至4月20日举行，报名仍于3月15日截止。", "2025-03-15"),
    ("报名截止：~~3月10日~~ 3月20日", "2025-03-20"),
    ("学生于3月18日前向学院报名，学院于3月25日前报送汇总表。", "2025-03-18"),
    ("请于3月18日前登录竞赛官网，填写个人信息，完成报名。", "2025-03-18"),
    ("请各队于3月12日前加入赛事QQ群。报名截止3月20日。", "2025-03-20"),
    ("报名时间：3月8日、9日", "2025-03-09"),
    ("报名时间：3月8日 9:00-17:00", "2025-03-08 17:00"),
    ("现场报名时间：3月8日", "2025-03-08"),
    ("报名截止：3月20日0点", "2025-03-20 00:00"),
    ("四、报名办法\n1.每队三人。\n2.截止日期：3月19日\n五、作品要求\n4月30日前提交。", "2025-03-19"),
    ("报名时间：3月9日-3月13日 8:30-21:30", "2025-03-13 21:30"),
    ("报名时间：3月1日-~~3月10日~~ 3月20日", "2025-03-20"),
    ("报名时间：3月5日8:00至12日18:00", "2025-03-12 18:00"),
    ("3月21日17:00后不再接受报名。", "2025-03-21 17:00"),
    ("志愿者报名截止3月9日，选手报名截止3月21日。", "2025-03-21"),
    ("比赛前10日截止报名。", None),
    ("截止：5.20", "2025-05-20"),
    ("报名时间\n即日起—3月16日\n比赛时间\n3月23日", "2025-03-16"),
    ("报名时间：即日起至3月16日 比赛时间：3月23日", "2025-03-16"),
    ("一、时间安排\n（一）报名\n时间：3月5日—16日\n（二）初赛\n时间：3月23日", "2025-03-16"),
    ("组别 | 报名截止 | 比赛日期\n小学组 | 3月18日 | 4月5日\n中学组 | 3月25日 | 4月6日", "2025-03-18"),
    ("报名系统开放时间为3月5日至4月5日。", "2025-04-05"),
    ("报名通道将于3月31日23:59关闭。", "2025-03-31 23:59"),
    ("报名截止日期（含缴费）：3月31日", "2025-03-31"),
    ("报名及缴费时间：3月5日至31日", "2025-03-31"),
    ("请于3月31日前完成缴费和报名。", "2025-03-31"),
    ("参赛者须在3月31日（含当天）之前，将作品及报名表打包，发送到指定邮箱。", "2025-03-31"),
    ("请有意参赛的同学于3月12日前扫码填写问卷。", "2025-03-12"),
    ("作品提交截止时间为北京时间2025年4月1日中午12时。", "2025-04-01 12:00"),
    ("报名时间：3月5日（周三）至3月9日（周日），每天9:00-17:00", "2025-03-09"),
    ("报名截止时间：3月20日，比赛时间调整为4月12日。", "2025-03-20"),
    ("报名截止后，组委会将于3月25日公布名单。", None),
    ("报名成功的选手请于4月11日前往体育馆参赛。", None),
    ("报名人数不足时，比赛推迟至4月20日。", None),
    ("评审时间：4月1日至10日，评委对提交的作品打分。", None),
    ("公示期为3月3日至3月7日，如有异议请于3月7日前反馈。", None),
    ("网络投票截止时间：3月20日", None),
    ("截至3月1日，组委会共收到作品三百件。", None),
    ("比赛定于4月10日至11日举行。\n体育部\n2025年3月3日", None),
    ("报名将于3月10日开始。", None),
    ("每队3-5人，一等奖5000元，报名请到3号楼201室。", None),
]
TRADITIONAL = [
    ("報名期間：114/3/10~114/4/30", "2025-04-30"),
    ("收件日期：自即日起至民國114年5月9日（星期五）止，以郵戳為憑。", "2025-05-09"),
    ("徵件時間：114年3月10日(一)上午9時起至4月18日(五)下午5時止", "2025-04-18 17:00"),
    ("請於4/11(五)中午12:00前完成線上報名。", "2025-04-11 12:00"),
    ("一、報名：即日起至本(114)年4月7日止。\n二、初賽：114年4月26日。", "2025-04-07"),
    ("即日起至下(4)月12日止受理報名。", "2025-04-12"),
    ("報名至本(3)月28日截止。", "2025-03-28"),
    ("截止日期：中華民國一一四年四月三十日", "2025-04-30"),
    ("截止日期：一百一十四年四月三十日", "2025-04-30"),
    ("【報名截止】114.04.15 23:59\n【得獎公告】114.05.20", "2025-04-15 23:59"),
    ("徵件期限展延至114年6月2日。", "2025-06-02"),
    ("早鳥報名至3月15日止，一般報名至4月15日止。", "2025-04-15"),
    ("截止報名日期：2025年4月3日（星期四）下午6時正", "2025-04-03 18:00"),
    ("活動日期：114年5月3日\n報名日期：即日起~4/20(日)或額滿為止", "2025-04-20"),
    ("參賽作品須為113年1月1日至114年2月28日間發表，請於4月30日前寄件。", "2025-04-30"),
    ("伍、報名方式：\n一、一律採網路報名。\n二、自114年3月10日起至114年4月11日止。", "2025-04-11"),
    ("作品請於114年4月30日(三)前(郵戳為憑)掛號郵寄至本館。", "2025-04-30"),
    ("報名時間：2025/03/10 (一) 12:00 ~ 2025/04/10 (四) 23:59", "2025-04-10 23:59"),
    ("即日起至4月底止受理報名，5月17日決賽。", "2025-04-30"),
    ("得獎作品自即日起至5月29日於大廳展出。", None),
]
ENGLISH = [
    ("Submission deadline: May 20, 2025, 11:59 PM PST", "2025-05-20 23:59"),
    ("Entries close on Friday 30th May 2025 at 5pm.", "2025-05-30 17:00"),
    ("Entries must reach us by 5pm (BST) on Friday, 30 May 2025.", "2025-05-30 17:00"),
    ("The contest ends at 11:59 p.m. ET on April 30, 2025.", "2025-04-30 23:59"),
    ("The closing date is midnight on 1 June.", "2025-06-01 24:00"),
    ("Apply no later than the 5th of June.", "2025-06-05"),
    ("Register by Mar. 21. The hackathon takes place April 5-6.", "2025-03-21"),
    ("Registration runs 1 March - 15 April 2025.", "2025-04-15"),
    ("Registration opens March 10 and closes April 4.", "2025-04-04"),
    ("Applications open on 10 March, and the deadline is 4 April; winners are announced on 1 May.", "2025-04-04"),
    ("Submissions will be accepted from March 10 through April 25, 2025.", "2025-04-25"),
    ("Essays are accepted between 10 March and 25 April.", "2025-04-25"),
    ("You have until Sunday, April 6 to send us your story.", "2025-04-06"),
    ("March 10 | Registration opens\nApril 4 | Registration closes\nApril 12 | Hacking begins", "2025-04-04"),
    ("Registration opens | 10 March\nTeam registration deadline | 4 April\nSubmissions due | 2 May", "2025-04-04"),
    ("March 10\nRegistration opens\nApril 4\nRegistration closes\nApril 12\nFinal round", "2025-04-04"),
    ("Registration opens\nMarch 10\nRegistration closes\nApril 4\nFinal round\nApril 12", "2025-04-04"),
    ("Data release: March 10, 2025 Entry deadline: May 1, 2025 Winners announced: June 2, 2025", "2025-05-01"),
    ("Early bird registration ends March 31.\nRegistration closes September 14.\nRace day: October 5", "2025-09-14"),
    ("Early entry | until 31 March | £30\nStandard entry | until 31 July | £40", "2025-07-31"),
    ("Prices go up on April 1. Online registration closes on May 9 at noon.", "2025-05-09 12:00"),
    ("Deadline: 2025-05-20 23:59 UTC-12", "2025-05-20 23:59"),
    ("System submissions due: 15 July 2025 (23:59 AoE)\nCamera-ready due: 1 September 2025", "2025-07-15 23:59"),
    ("Deadline: ~~April 1~~ April 15, 2025", "2025-04-15"),
    ("The submission deadline has been extended from April 1 to April 15.", "2025-04-15"),
    ("Deadline: April 1. Update: the deadline is extended to Tuesday, April 15!", "2025-04-15"),
    ("Closing date: 25/04/2025", "2025-04-25"),
    ("Closing date: 04/05/2025. Results on 23/06/2025.", "2025-05-04"),
    ("Closing date: 25/04/25", "2025-04-25"),
    ("Sign up by 25/4.", "2025-04-25"),
    ("Deadline for the Harbour Essay Prize: 30 June 2025", "2025-06-30"),
    ("Entries for the poetry prize close on 30 June.", "2025-06-30"),
    ("Schools must register their students by 17.00 on 14 March for the first round on 2 April.", "2025-03-14 17:00"),
    ("Submission period: March 10, 2025 (9:00 am Pacific Time) – April 14, 2025 (5:00 pm)", "2025-04-14 17:00"),
    ("Entrants must be under 19 on 31 August 2025. Send poems by 31 July.", "2025-07-31"),
    ("Submit by the end of April.", "2025-04-30"),
    ("Important dates\nApril 4: Team registration deadline\nMay 2: Final submission\nMay 9: Results", "2025-04-04"),
    ("Registration: Monday, March 10 - Friday, April 4\nContest: April 12", "2025-04-04"),
    ("The competition is open until 30 April 2025.", "2025-04-30"),
    ("Deadline\n\nSunday 27 April 2025, 23:59 (UK time)", "2025-04-27 23:59"),
    ("Entries received after 30 April will not be considered.", "2025-04-30"),
    ("Solutions must be uploaded on or before April 30th.", "2025-04-30"),
    ("Paper submission | May 2, 2025\nNotification | June 6, 2025\nWorkshop | July 31, 2025", "2025-05-02"),
    ("Deadline (extended): April 15\nOriginal deadline: April 1", "2025-04-15"),
    ("Deadline: Apr 30, 2025 @ 5:00pm EDT", "2025-04-30 17:00"),
    ("Last date for registration is 15-Apr-2025.", "2025-04-15"),
    ("Timeline\n03.17.25\nearly bird deadline\n04.21.25\nregular deadline\n05.19.25\nwinners announced", "2025-04-21"),
    ("The deadline to enter is April 9, with winners announced May 1.", "2025-04-09"),
    ("Deadline: ~~April 1~~ ~~April 8~~ April 15", "2025-04-15"),
    ("Deadline: April 15 ~~April 1~~", "2025-04-15"),
    ("~~Deadline: April 1~~\nDeadline: April 15", "2025-04-15"),
    ("~~Registration closes: April 1~~\nSubmissions due: May 1", "2025-04-01"),
    ("Registration is open from 9am on 10 March to 5pm on 4 April.", "2025-04-04 17:00"),
    ("Entry period: March 10 at 9:00 a.m. ET until April 4 at 11:59 p.m. ET", "2025-04-04 23:59"),
    ("Priority deadline: March 15. Regular deadline: April 15.", "2025-04-15"),
    ("Mentor applications close March 9. Hacker applications close March 23.", "2025-03-23"),
    ("Travel reimbursement requests are due March 9. Applications close March 23.", "2025-03-23"),
    ("Entries open 1st March and close 31st May, with the shortlist announced in July.", "2025-05-31"),
    ("Registration Ends\nApr 15, 2025", "2025-04-15"),
    ("On April 4, registration closes, and on May 1 the final is held.", "2025-04-04"),
    ("Deadline for entries (including payment) is 7 April.", "2025-04-07"),
    ("The call is open from 1 March to 20 March 2025.", "2025-03-20"),
    ("Teams must be formed by March 20.", "2025-03-20"),
    ("Online entry will shut on 20 March.", "2025-03-20"),
    ("Post your photo by March 20 for a chance to win.", "2025-03-20"),
    ("We are accepting work through March 20.", "2025-03-20"),
    ("Turn in your project by March 20.", "2025-03-20"),
    ("Roads will be closed on May 4 for the race.", None),
    ("Registration opens on March 10.", None),
    ("Closing ceremony: April 13", None),
    ("Closing date: 04/05/2025", None),
    ("Voting closes on April 9.", None),
    ("The race was postponed to May 4 due to flooding.", None),
    ("Winners will be notified by email by June 1.", None),
    ("Teams of 3-5 may enter; second prize is $2000.", None),
]


@pytest.mark.parametrize(("body", "expected"), SIMPLIFIED + TRADITIONAL + ENGLISH)
def test_deadline(body, expected):
    assert answer(body) == expected


@pytest.mark.parametrize(
    ("title", "body", "published", "expected"),
    [
        ("通知", "请于1月10日前报名。", date(2024, 12, 15), "2025-01-10"),
        ("通知", "征稿：12月20日至次年1月10日", date(2024, 12, 1), "2025-01-10"),
        ("2026新年长跑", "报名截止12月28日。", date(2025, 12, 1), "2025-12-28"),
        ("2026新年长跑", "报名截止12月28日。比赛时间：2026年1月1日", None, "2025-12-28"),
        ("2025年书法比赛", "报名截止4月8日。", None, "2025-04-08"),
        ("书法比赛", "报名截止4月8日。\n校团委\n2023年3月20日", None, "2023-04-08"),
        ("114年度書法比賽", "報名至4月8日止。", None, "2025-04-08"),
        ("Photo prize", "The contest runs March 10-28, 2025.", None, "2025-03-28"),
        ("Chess cup", "The contest runs March 10-28, 2025.", None, None),
        ("Code Cup 2025", "Register by Friday, December 6.", None, "2024-12-06"),
        ("书法比赛", "报名截止4月8日。", None, None),
        ("书法比赛", "本周五前报名。", None, None),
    ],
)
def test_the_year_comes_from_the_notice_or_there_is_no_deadline(title, body, published, expected):
    assert answer(body, title=title, published=published) == expected


@pytest.mark.parametrize(
    ("body", "evidence"),
    [
        ("欢迎参加。請於３月２０日前報名。名额有限。", "請於３月２０日前報名。"),
        ("二、报名时间\n3月5日至20日\n三、奖项", "二、报名时间\n3月5日至20日"),
        ("All welcome. Enter by Mar. 21 at 5 p.m. online. Good luck!", "Enter by Mar. 21 at 5 p.m. online."),
        ("March 10\nRegistration opens\nApril 4\nRegistration closes", "April 4\nRegistration closes"),
    ],
)
def test_evidence_is_the_sentence_as_written(body, evidence):
    assert read(body).winner.milestone.evidence == evidence


def test_schedule_holds_the_other_dates_with_their_roles():
    body = "发布日期：2025年3月3日\n报名：3月5日至20日\n4月10日前提交作品。\n"
    body += "决赛：5月1日\n颁奖：5月9日\n大赛组委会\n2025年3月3日"
    assert [(each.role, each.start, each.date) for each in read(body).schedule] == [
        ("registration", date(2025, 3, 5), date(2025, 3, 20)),
        ("submission", None, date(2025, 4, 10)),
        ("event", None, date(2025, 5, 1)),
        ("other", None, date(2025, 5, 9)),
    ]


def test_a_replaced_date_is_not_the_start_of_a_period():
    [milestone] = read("Deadline: ~~April 1~~ April 15").schedule
    assert (milestone.start, milestone.date) == (None, date(2025, 4, 15))


def test_a_deadline_is_found_after_a_long_table_of_dates():
    reading = read("第一轮比赛 3月8日\n" * (3 * MAX_DATES) + "报名截止：3月6日")
    assert reading.winner.milestone.date == date(2025, 3, 6)
    assert len(reading.candidates) <= MAX_DATES


def test_no_text_raises_and_evidence_always_stands_in_it():
    rng = random.Random(3)
    bodies = [body for body, _ in SIMPLIFIED + TRADITIONAL + ENGLISH]
    for _ in range(1500):
        cuts = ((body, rng.randrange(len(body))) for body in rng.choices(bodies, k=8))
        body = "".join(body[start : start + rng.randrange(1, 16)] for body, start in cuts)
        reading = read(body, published=rng.choice([None, MONDAY, date.min, date.max]))
        for each in reading.candidates:
            assert each.milestone.evidence in f"通知\n{body}"
            assert each.verdict
