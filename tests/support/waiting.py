import time


def wait_for(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while True:
        began = time.thread_time()
        if found := condition():
            return found
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.005 + min(20 * (time.thread_time() - began), 0.2))  # a costly look is taken less often
