"""What the script refuses and where it resumes, which needs no torch."""

import json
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from tune_chat import ORIGIN, Recipe, Refusal, check_folder, last_checkpoint, origin_of, read_chats


def example(reply: str = '{"lines":[7]}') -> str:
    texts = {"system": "Pick.", "user": "Output:\n7: disk full\n", "assistant": reply}
    return json.dumps({"messages": [{"role": role, "content": texts[role]} for role in texts]})


class TuneChat(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "examples.jsonl"

    def test_a_bad_example_is_refused_with_its_line(self) -> None:
        for bad, reason in [
            ("{", "not JSON"),
            ('{"text": "a", "gold": []}', "`messages` must list"),
            (example().replace("user", "tool"), "message 2 must have the role user"),
            (example('{"lines":["7"]}'), "whole numbers"),
            (example('{"lines":[8]}'), "picks line 8"),
        ]:
            self.file.write_text(f"{example()}\n\n{bad}\n")
            with self.assertRaisesRegex(Refusal, f"examples.jsonl:3: .*{reason}"):
                read_chats(self.file)

    def test_encodings_and_line_ends_change_nothing(self) -> None:
        self.file.write_text(example())
        plain = read_chats(self.file)
        for encoding in ["utf-8-sig", "utf-16"]:
            self.file.write_bytes(f"{example()}\r\n".encode(encoding))
            self.assertEqual(read_chats(self.file), plain)

    def test_only_a_folder_of_the_same_run_is_taken(self) -> None:
        self.file.write_text(example())
        recipe, chats = Recipe("acme/tiny", 1, 1, 8, 0.1), list(read_chats(self.file).values())
        origin = origin_of(recipe, chats)
        with self.assertRaisesRegex(Refusal, "not from this training"):
            check_folder(self.folder, origin)
        (self.folder / ORIGIN).write_text(json.dumps(origin))
        check_folder(self.folder, origin)
        with self.assertRaisesRegex(Refusal, "differs in rank, examples"):
            check_folder(self.folder, origin_of(replace(recipe, rank=4), chats * 2))

    def test_a_checkpoint_that_broke_off_is_passed_over(self) -> None:
        for step, state in [(90, '{"global_step": 90}'), (100, '{"global_step": 100}'), (110, "{")]:
            (self.folder / f"checkpoint-{step}").mkdir()
            (self.folder / f"checkpoint-{step}" / "trainer_state.json").write_text(state)
        (self.folder / "checkpoint-120").mkdir()
        self.assertEqual(last_checkpoint(self.folder), str(self.folder / "checkpoint-100"))
