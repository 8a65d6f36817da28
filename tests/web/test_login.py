import os
import pty
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from racecrawl.operations import users
from racecrawl.store.database import Database
from racecrawl.store.users import find_user, user_names
from racecrawl.web import create_app
from racecrawl.web.desk import setup_link
from racecrawl.web.desk.login import TRIES_PER_ACCOUNT, TRIES_PER_ADDRESS, TRIES_PER_PERSON
from racecrawl.web.desk.throttle import WINDOW_SECONDS, Throttle
from tests.web.accounts import NAME, PASSWORD, csrf_token, log_in, make_user, try_login

OTHER = "another 好 password"


def is_in(client):
    return client.get("/admin/password").status_code == 200


def log_out(client):
    client.post("/admin/logout", data={"csrf_token": csrf_token(client, "/admin/password")})


def visitor(app, address):
    client = app.test_client()
    client.environ_base["REMOTE_ADDR"] = address
    return client


def set_up(client, link, name="Wang", password=PASSWORD, again=PASSWORD):
    return client.post(
        link, data={"name": name, "password": password, "again": again, "csrf_token": csrf_token(client)}
    )


def test_the_setup_link_works_once_and_only_until_the_next_start(app, client, database):
    old, link = setup_link(app, ""), setup_link(app, "")
    assert client.get(old).status_code == set_up(client, old).status_code == 404
    assert "no spaces" in set_up(client, link, name="two words").text
    assert "10 to 256" in set_up(client, link, password="short", again="short").text
    assert "differ" in set_up(client, link, again=OTHER).text
    assert database.read(user_names) == []
    assert set_up(client, link).location == "/admin/start/name"
    assert is_in(client)
    assert set_up(app.test_client(), link, name="second").status_code == 404
    assert setup_link(app, "") is None
    assert database.read(find_user, name="wang").password_hash.startswith("scrypt:")
    database.write(users.remove_user, "wang", "test")
    assert client.get(link).status_code == 404
    assert client.get(setup_link(app, "")).status_code == 200


def test_of_several_who_use_the_link_at_once_one_gets_in(database_url):
    with Database(database_url) as database, ThreadPoolExecutor(6) as pool:
        token = database.write(users.new_setup_token)
        made = list(pool.map(lambda name: database.write(users.add_first_user, token, name, "hash"), "abcdef"))
        assert [user.name for user in made if user] == database.read(user_names)
        assert len(database.read(user_names)) == 1


def test_a_wrong_name_and_a_wrong_password_look_the_same(client, database, monkeypatch):
    make_user(database)
    checked, check = [], users.check_password_hash
    monkeypatch.setattr(users, "check_password_hash", lambda *pair: checked.append(pair[0][:16]) or check(*pair))
    answers = [try_login(client, name, OTHER) for name in (NAME, "nobody")]
    assert len({(each.status_code, re.sub(r'value="[^"]*"', "", each.text)) for each in answers}) == 1
    assert checked[0] == checked[1]
    assert try_login(client, "\0" * 9000, "x" * 9000).status_code == 400
    assert try_login(client, NAME, "x" * 100_000).status_code == 413
    assert not is_in(client)
    assert try_login(client, " Ｅditor ").status_code == 303


def test_next_leads_only_to_the_desk(client, database):
    make_user(database)
    asked = client.get("/admin/sources?q=教务&show=ok").location
    assert try_login(client, path=asked).location == "/admin/sources?q=%E6%95%99%E5%8A%A1&show=ok"
    for target in ("//example.org", "https://example.org/admin", "/\\example.org", "/admin/..//x", "/admin?\nx: y"):
        assert client.get("/admin/login", query_string={"next": target}).location == "/admin"


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr(users, "check_password_hash", lambda _, password: password == PASSWORD)


@pytest.mark.usefixtures("quick_hashes")
def test_wrong_passwords_are_throttled_but_a_known_browser_still_gets_in(app, database):
    make_user(database)
    try_login(own := visitor(app, "192.0.2.1"))
    log_out(own)
    stranger = visitor(app, "192.0.2.1")
    assert {try_login(stranger, password=OTHER).status_code for _ in range(TRIES_PER_PERSON)} == {400}
    refusal = try_login(stranger)
    assert refusal.status_code == 429
    assert 0 < int(refusal.headers["Retry-After"]) <= WINDOW_SECONDS
    assert try_login(visitor(app, "192.0.2.2")).status_code == 303

    for number in range(TRIES_PER_ACCOUNT - TRIES_PER_PERSON):
        assert try_login(visitor(app, f"198.51.100.{number}"), password=OTHER).status_code == 400
    assert try_login(visitor(app, "192.0.2.3")).status_code == 429
    assert try_login(own).status_code == 303

    sprayer = visitor(app, "192.0.2.4")
    statuses = [try_login(sprayer, f"user{number}", OTHER).status_code for number in range(TRIES_PER_ADDRESS + 1)]
    assert statuses == [400] * TRIES_PER_ADDRESS + [429]

    log_out(own)
    statuses = [try_login(own, password=OTHER).status_code for _ in range(TRIES_PER_PERSON + 1)]
    assert statuses == [400] * TRIES_PER_PERSON + [429]


def test_the_throttle_forgets_and_refused_tries_do_not_prolong_it():
    now = 0
    throttle = Throttle(lambda: now)
    assert [throttle.admit({"a": 2}) for _ in range(3)] == [0, 0, WINDOW_SECONDS]
    now = WINDOW_SECONDS - 1
    assert throttle.admit({"a": 2}) == 1
    now = WINDOW_SECONDS
    assert throttle.admit({"b": 1}) == 0
    assert list(throttle._tries) == ["b"]
    assert throttle.admit({"a": 2}) == 0


@pytest.mark.parametrize(("url", "path"), [(None, "/admin"), ("https://example.edu/races", "/races/admin")])
def test_cookies_keep_to_the_desk(app, database, url, path):
    make_user(database)
    app = create_app(replace(app.extensions["racecrawl"], url=url))
    client, where = app.test_client(), {"base_url": url or "http://localhost"}
    assert "Set-Cookie" not in client.get("/", **where).headers
    token = re.search(r'csrf_token" value="(.+?)"', client.get("/admin/login", **where).text)[1]
    answer = client.post("/admin/login", data={"name": NAME, "password": PASSWORD, "csrf_token": token}, **where)
    assert (answer.location, answer.headers["Cache-Control"]) == (path, "no-store")
    cookies = [set(each.split("; ")) for each in answer.headers.getlist("Set-Cookie")]
    assert len(cookies) == 2
    assert all(each >= {"HttpOnly", "SameSite=Lax", f"Path={path}"} for each in cookies)
    assert all(("Secure" in each) == bool(url) for each in cookies)


def test_a_session_outlasts_a_restart_but_not_a_new_password_or_a_logout(app, client, database):
    log_in(client)
    restarted = create_app(app.extensions["racecrawl"]).test_client()
    restarted.set_cookie("racecrawl_desk", client.get_cookie("racecrawl_desk", path="/admin").value, path="/admin")
    assert is_in(restarted)
    form = {"current": OTHER, "password": OTHER, "again": OTHER}
    assert "current password is wrong" in client.post("/admin/password", data=form).text
    assert client.post("/admin/password", data=form | {"current": PASSWORD}).status_code == 303
    assert (is_in(client), is_in(restarted)) == (True, False)
    assert try_login(restarted).status_code == 400
    assert try_login(restarted, password=OTHER).status_code == 303
    assert client.get("/admin/logout").status_code == 405
    log_out(client)
    assert (is_in(client), is_in(restarted)) == (False, True)


def copy_of(client):
    copy = client.application.test_client()
    copy.set_cookie("racecrawl_desk", client.get_cookie("racecrawl_desk", path="/admin").value, path="/admin")
    return copy


def test_logging_out_ends_a_copy_of_the_cookie_and_no_other_browser(app, client):
    copy, phone = copy_of(log_in(client)), log_in(app.test_client())
    assert is_in(copy)
    log_out(client)
    assert (is_in(client), is_in(copy), is_in(phone)) == (False, False, True)
    assert (is_in(log_in(client)), is_in(copy)) == (True, False)


def test_a_cookie_of_the_first_release_lasts_until_it_is_logged_out(app, client, database):
    phone = log_in(app.test_client())
    with client.session_transaction("/admin") as session:
        session["_user_id"] = database.read(find_user).session_key
    copy = copy_of(client)
    assert is_in(copy)
    log_out(client)
    assert (is_in(copy), is_in(phone)) == (False, True)


def test_the_oldest_of_too_many_logins_ends(app, monkeypatch):
    monkeypatch.setattr(users, "MAX_LOGINS", 2)
    browsers = [log_in(app.test_client()) for _ in range(3)]
    assert list(map(is_in, browsers)) == [False, True, True]


def test_the_users_command(racecrawl, client, database):
    def given(text, *args):
        process = racecrawl.start("users", *args, stdin=subprocess.PIPE)
        printed = "".join(process.communicate(text))
        assert "Traceback" not in printed
        assert text.strip() not in printed
        return process.returncode, printed

    assert given("tiny\n", "add", "王老师") == (1, "racecrawl: A password has 10 to 256 characters.\n")
    assert PASSWORD not in racecrawl.refused("users", "add", "王老师", PASSWORD)
    assert given(f"{PASSWORD}\r\n", "add", "王老师") == (0, "Added the user 王老师\n")
    assert "already" in given(OTHER, "add", "王老师")[1]
    assert racecrawl.ok("users", "list").stdout == "王老师\n"
    try_login(client, "王老师")
    assert is_in(client)
    assert given(OTHER, "passwd", "王老师")[0] == 0
    assert not is_in(client)
    try_login(client, "王老师", OTHER)
    assert is_in(client)
    racecrawl.ok("users", "remove", "王老师")
    assert not is_in(client)
    assert "no user" in racecrawl.refused("users", "remove", "王老师")


def test_a_terminal_is_asked_twice(racecrawl, database):
    keyboard, terminal = pty.openpty()
    process = racecrawl.start("users", "add", NAME, stdin=terminal, start_new_session=True)
    for prompt in ("Password: ", "The same again: "):
        assert process.stderr.read(len(prompt)) == prompt
        os.write(keyboard, f"{PASSWORD}\n".encode())
        assert process.stderr.readline() == "\n"
    assert process.wait() == 0
    os.close(keyboard)
    os.close(terminal)
    assert users.authenticate(database, NAME, PASSWORD)
