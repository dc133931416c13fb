import threading
import time

from engine.errors import InputError
from engine.progress import Progress


def until_ended(monitor):
    while not monitor.stopping:
        monitor.report(Progress("Working"))
        time.sleep(0.002)
    return "kept"


def test_work_is_off_the_windows_thread_and_its_result_on_it(window, settle):
    seen = []
    window.state.jobs.start(
        "", lambda _: threading.get_ident(), lambda worker: seen.extend([worker, threading.get_ident()])
    )
    settle()
    assert seen[0] != seen[1] == threading.get_ident()


def test_queued_jobs_run_one_at_a_time_and_others_pass_them(window, settle, qtbot):
    jobs, done = window.state.jobs, []
    first = jobs.start("first", until_ended, done.append, queued=True)
    jobs.start("dropped", lambda _: done.append("dropped"), queued=True).cancel()
    second = jobs.start("second", lambda _: "second", done.append, queued=True)
    jobs.start("quick", lambda _: "quick", done.append)
    qtbot.waitUntil(lambda: done == ["quick"], timeout=30_000)
    assert second.waiting
    first.stop()
    settle()
    assert done == ["quick", "kept", "second"]


def test_a_replaced_job_delivers_nothing_even_if_it_had_finished(window, settle):
    done = []
    window.state.jobs.start("", lambda _: "old", done.append, key="same").wait()
    window.state.jobs.start("", lambda _: "new", done.append, key="same")
    settle()
    assert done == ["new"]


def test_an_iterators_items_all_arrive_in_order(window, settle):
    items = []
    window.state.jobs.start("", lambda _: iter(range(5000))).yielded.connect(items.extend)
    settle()
    assert items == list(range(5000))


def test_a_refusal_is_shown_as_it_is(window, settle, messages):
    def refuse(_):
        raise InputError("<b>a.wav</b>: it is empty.")

    window.state.jobs.start("", refuse)
    settle()
    assert messages() == ["<b>a.wav</b>: it is empty."]


def test_unexpected_errors_get_one_plain_dialog_and_are_all_logged(window, settle, messages, caplog):
    window.state.jobs.start("", lambda _: 1 / 0)
    window.state.jobs.start("", lambda _: 1 / 0)
    settle()
    (message,) = messages()
    assert message.startswith("Something went wrong")
    assert sum(record.exc_info[0] is ZeroDivisionError for record in caplog.records) == 2
