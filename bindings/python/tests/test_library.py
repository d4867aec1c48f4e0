"""`compress` and `expand`."""

import json
import multiprocessing
import os
import subprocess
import sys
import threading
import unittest
from importlib import resources
from typing import Any

from support import FAILURE, SECRET, InEmptyHome, cargo_log, run

import squeeze

LOG = cargo_log()
ORDERS = "".join(f"order {number} went to depot {number % 7}\n" for number in range(900))


def stored(content: object) -> squeeze.Handle:
    handle = squeeze.compress(content).handle
    assert handle is not None
    return handle


class Compressing(InEmptyHome):
    def test_text_and_bytes_give_what_the_command_prints(self) -> None:
        printed, data = run("apply", given=LOG), LOG.encode()
        self.assertIn("[squeeze 2-501: passing tests]\n" + FAILURE, printed)
        for content in (LOG, data, bytearray(data), memoryview(data), LOG.encode("utf-16")):
            self.assertEqual(squeeze.compress(content).text, printed)

    def test_each_option_acts_as_its_flag(self) -> None:
        cases: list[tuple[str, str, Any]] = [
            (ORDERS, "budget", 100),
            (ORDERS, "budget", "none"),
            (ORDERS, "query", "order 417"),
            (LOG, "fidelity", "lossless"),
            (LOG, "kind", "code"),
            (LOG, "command", "cat lib.rs"),
        ]
        for content, name, value in cases:
            with self.subTest(name):
                text = squeeze.compress(content, **{name: value}).text
                self.assertEqual(text, run("apply", f"--{name}={value}", given=content))
                self.assertNotEqual(text, squeeze.compress(content).text)

    def test_an_object_is_json(self) -> None:
        data = {"items": [{"id": number, "name": f"café {number}"} for number in range(2000)]}
        text, handle = squeeze.compress(data, budget=300)
        assert handle is not None
        self.assertLess(len(text), 2000)
        self.assertEqual(json.loads(squeeze.expand(handle)), data)
        self.assertEqual(json.loads(squeeze.expand(handle, pointer="/items/7/name")), "café 7")

    def test_a_whole_text_has_no_handle(self) -> None:
        for content, text in (
            ("", ""),
            ("ok", "ok"),
            ([1, None], "[1,null]"),
            ("\ud800", r"\ud800"),
        ):
            self.assertEqual(squeeze.compress(content), (text, None))

    def test_secrets_are_neither_shown_nor_stored(self) -> None:
        text, handle = squeeze.compress(f"{LOG}error: {SECRET} was refused\n")
        assert handle is not None
        for shown in (text, squeeze.expand(handle)):
            self.assertIn("was refused", shown)
            self.assertNotIn(SECRET, shown)

    def test_bad_arguments_are_named(self) -> None:
        cases: list[tuple[str, Any]] = [
            ("budget", 3),
            ("budget", -1),
            ("kind", "x"),
            ("fidelity", "x"),
        ]
        for name, value in cases:
            with self.assertRaisesRegex(ValueError, f"`{name}`"):
                squeeze.compress(LOG, **{name: value})
        with self.assertRaisesRegex(TypeError, "JSON serializable"):
            squeeze.compress({1, 2})
        with self.assertRaisesRegex(TypeError, "`exit_code` must be an integer, not a string"):
            squeeze.compress(LOG, exit_code="1")  # type: ignore[arg-type]

    def test_settings_apply_under_arguments(self) -> None:
        os.environ["SQUEEZE_HOME"] = str(self.home)
        (self.home / "config.toml").write_text('fidelity = "lossless"\n')
        self.assertEqual(squeeze.compress(LOG), (LOG, None))
        handle = squeeze.compress(LOG, fidelity="balanced").handle
        assert handle is not None

        (self.home / "config.toml").write_text("budget = 1\n")
        with self.assertRaisesRegex(squeeze.SettingsError, "config.toml:1"):
            squeeze.compress(LOG)
        self.assertEqual(squeeze.expand(handle), LOG)

    def test_a_changed_rule_takes_effect_at_the_next_call(self) -> None:
        os.environ["SQUEEZE_HOME"] = str(self.home)
        (self.home / "rules").mkdir()
        for word, other in (("alpha", "bravo"), ("bravo", "alpha")):
            secret = f'id = "own"\nkeywords = ["{word}"]\nregex = "{word}-[0-9]{{6}}"\n'
            rule = f'id = "own"\nabout = "Ours."\n[[secret]]\n{secret}'
            (self.home / "rules/own.toml").write_text(rule)
            text = squeeze.compress(f"{word}-123456 {other}-123456").text
            self.assertEqual(text, f"[REDACTED:own] {other}-123456")

    def test_a_thread_with_a_small_stack_takes_deep_input(self) -> None:
        self.addCleanup(threading.stack_size, threading.stack_size(256 << 10))
        texts, results = (
            ["[" * 2000 + "]" * 2000, '{"a":' * 120 + "1" + "}" * 120, "<a>" * 1300],
            [],
        )
        command = "echo " + "$(" * 1000 + ")" * 1000

        def work() -> None:
            for text in texts:
                results.append(squeeze.compress(text, budget=64, command=command, query="a"))
                results.append(squeeze.compress(text, budget=64))

        worker = threading.Thread(target=work)
        worker.start()
        worker.join()
        self.assertEqual(len(results), 6)

    def test_with_nowhere_to_store_nothing_is_left_out(self) -> None:
        (self.home / "file").touch()
        os.environ.update(dict.fromkeys(("SQUEEZE_HOME", "TMPDIR", "TMP"), str(self.home / "file")))
        with self.assertWarnsRegex(RuntimeWarning, "cannot store the original"):
            self.assertEqual(squeeze.compress(LOG), (LOG, None))

    def test_other_threads_run_meanwhile(self) -> None:
        # With so long an interval, this thread runs again only when the worker gives up the GIL.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        log, results = cargo_log(50_000), []
        worker = threading.Thread(target=lambda: results.append(squeeze.compress(log)))
        worker.start()
        finished_first = bool(results)
        worker.join()
        self.assertFalse(finished_first)
        self.assertIn(FAILURE, results[0].text)

    @unittest.skipUnless(sys.platform == "linux", "forking is safe only on Linux")
    def test_a_forked_child_compresses(self) -> None:
        log = cargo_log(100_000)
        compressed = squeeze.compress(log)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(pool.apply_async(squeeze.compress, [log]).get(300), compressed)

    def test_the_package_is_typed(self) -> None:
        for name in ("py.typed", "_native.pyi"):
            self.assertTrue(resources.files(squeeze).joinpath(name).is_file())


class Expanding(InEmptyHome):
    def test_selections(self) -> None:
        handle = stored(LOG)
        self.assertEqual(squeeze.expand(handle), LOG)
        self.assertEqual(squeeze.expand(handle, lines=502), FAILURE)
        self.assertEqual(squeeze.expand(handle.id, lines="502-"), FAILURE)
        self.assertEqual(
            squeeze.expand(handle, lines=(501, 502)), "test case_499 ... ok\n" + FAILURE
        )
        self.assertEqual(squeeze.expand(handle, grep="FAIL"), "502:" + FAILURE)
        self.assertEqual(squeeze.expand(handle, byte_range=(1, 7)), "running")

    def test_bytes_come_back_exactly(self) -> None:
        data = LOG.encode() + b"caf\xe9\r\n"
        self.assertEqual(squeeze.expand_bytes(stored(data)), data)
        self.assertEqual(squeeze.expand(stored(data)), LOG + "caf\ufffd\r\n")

    def test_ranges_context_a_query_and_a_prefix(self) -> None:
        prefix = stored(LOG).id[:5]
        ends = "running 501 tests\n[squeeze 2-501: omitted]\n" + FAILURE
        self.assertEqual(squeeze.expand(prefix, lines=[1, (502, 502)]), ends)
        around = "501-test case_499 ... ok\n502:" + FAILURE
        self.assertEqual(squeeze.expand(prefix, grep="FAIL", context=1), around)
        answer = squeeze.expand(prefix, query="case_250")
        self.assertIn("case_250 ", answer)
        self.assertNotIn("case_100 ", answer)

    def test_a_saved_handle_expands_in_another_process_and_by_the_command(self) -> None:
        handle = stored(LOG)
        self.assertEqual(json.loads(handle.to_json()), {"version": 1, "id": handle.id})
        program = "from squeeze import *; print(expand(Handle.from_json(input())), end='')"
        command = [sys.executable, "-c", program]
        self.assertEqual(subprocess.check_output(command, input=handle.to_json(), text=True), LOG)
        self.assertEqual(run("expand", handle.id), LOG)

    def test_errors(self) -> None:
        handle = stored(LOG)
        cases: list[dict[str, Any]] = [
            {"lines": 0},
            {"lines": 9999},
            {"grep": "("},
            {"lines": 1, "byte_range": 1},
        ]
        for selection in cases:
            with self.subTest(selection), self.assertRaises(ValueError):
                squeeze.expand(handle, **selection)
        with self.assertRaisesRegex(squeeze.UnknownIdError, "0123456789ab"):
            squeeze.expand("0123456789ab")
        with self.assertRaisesRegex(TypeError, "nothing was left out"):
            squeeze.expand(None)  # type: ignore[arg-type]
        with self.assertRaisesRegex(ValueError, "version 2"):
            squeeze.Handle.from_json(json.dumps({"version": 2, "id": handle.id}))

        next(self.home.rglob(f"{handle.id}.zst")).write_bytes(b"damaged")
        with self.assertRaisesRegex(OSError, "cannot read the stored original"):
            squeeze.expand(handle)
