"""Imports a large invented sheet of contests into an empty SQLite database, and counts the CPU seconds.

python benchmarks/sheet.py [--rows 20000] [--keep FILE]
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

TARGET_SECONDS = 30  # for 20,000 rows
HEADER = ["标题", "链接", "发布日期", "截止日期", "主办单位", "类别", "级别", "正文"]
SUBJECTS = ["数学建模", "程序设计", "机器人", "摄影", "英语演讲", "创新创业", "电子设计", "广告艺术", "微电影", "书法"]
CATEGORIES = ["学科学术", "科技创新", "艺术爱好", "文学演讲", "创业商业"]


def write_sheet(path: Path, count: int) -> None:
    """Each contest recurs for five years. Half are national, with names that are alike, and half a school's own."""
    chance = random.Random(1)
    letters = [chr(code) for code in chance.sample(range(0x4E00, 0x9FA5), 1500)]

    def word(length: int) -> str:
        return "".join(chance.choices(letters, k=length))

    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for number in range(count):
            if (edition := number % 5) == 0:
                host = f"{word(2)}大学"
                owner = host if number % 2 else f"“{word(2)}杯”全国大学生"
                name = f"{owner}{chance.choice(SUBJECTS)}大赛"
                category, day = chance.choice(CATEGORIES), chance.randrange(300)
            published = date(2021 + edition, 1, 1) + timedelta(days=day)
            deadline = published + timedelta(days=chance.randint(10, 60))
            title = f"关于举办第{edition + 1}届{name}的通知"
            url = f"https://www.school{number // 5 % 200}.example/{number}.htm"
            text = f"{host}现举办{name}。{'，'.join(word(14) for _ in range(12))}。报名截止时间为{deadline}。"
            writer.writerow([title, url, published, deadline, host, category, "国家级", text])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--keep", type=Path, help="write the sheet to this file, and keep it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sheet = options.keep or Path(folder, "contests.csv")
        write_sheet(sheet, options.rows)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RACECRAWL_")}
        environment["RACECRAWL_DATABASE_URL"] = f"sqlite:///{folder}/sheet.db"
        command, start = [sys.executable, "-m", "racecrawl", "import", str(sheet)], time.perf_counter()
        printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        elapsed, used = time.perf_counter() - start, os.times()
    seconds = used.children_user + used.children_system or elapsed  # Windows does not count a child's time
    print(f"{printed.strip()} {seconds:.1f} CPU seconds, {elapsed:.1f} s in all.")
    if f" {options.rows} added" not in printed:
        sys.exit("Not every row was added.")
    if seconds > TARGET_SECONDS * max(options.rows / 20_000, 1):
        sys.exit(f"It took more than {TARGET_SECONDS} CPU seconds for 20,000 rows.")


if __name__ == "__main__":
    main()
