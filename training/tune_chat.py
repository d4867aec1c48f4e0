#!/usr/bin/env python3
"""Fine-tunes a chat model with LoRA on the examples that `squeeze train --chat` writes.

The merged model goes to OUT/model. After an interrupt, the same command resumes.
"""

import argparse
import hashlib
import json
import os
import shutil
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

Chat = list[dict[str, str]]

ORIGIN = "squeeze-training.json"
ROLES = ["system", "user", "assistant"]
SAVE_EVERY = 10


class Refusal(Exception):
    """A mistake in the input, which the user can mend."""


@dataclass(frozen=True)
class Recipe:
    """All that decides the result, beside the examples."""

    base: str
    epochs: int
    batch: int
    rank: int
    learning_rate: float


def parse_chat(line: bytes) -> Chat:
    match json.loads(line):
        case {"messages": list(messages)} if len(messages) == len(ROLES):
            chat: Chat = []
        case _:
            raise ValueError("`messages` must list a system, a user and an assistant message")
    for role, message in zip(ROLES, messages, strict=True):
        match message:
            case {"role": given, "content": str(content)} if given == role and content:
                chat.append({"role": role, "content": content})
            case _:
                raise ValueError(f"message {len(chat) + 1} must have the role {role} and a text")
    match json.loads(chat[-1]["content"]):
        case {"lines": list(numbers)} if all(type(number) is int for number in numbers):
            offered = {row.partition(": ")[0] for row in chat[1]["content"].split("\n")}
        case _:
            raise ValueError('the reply must be an object whose "lines" lists whole numbers')
    for number in numbers:
        if str(number) not in offered:
            raise ValueError(f"the reply picks line {number}, which the question does not show")
    return chat


def read_chats(path: Path) -> dict[str, Chat]:
    """The examples, each under its file and line."""
    data, chats = path.read_bytes(), {}
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", errors="replace").encode()
    for number, line in enumerate(data.split(b"\n"), 1):
        try:
            if line.strip():
                chats[f"{path}:{number}"] = parse_chat(line)
        except json.JSONDecodeError as error:
            raise Refusal(f"{path}:{number}: it or its reply is not JSON: {error.msg}") from None
        except ValueError as error:
            raise Refusal(f"{path}:{number}: {error}") from None
    if not chats:
        raise Refusal(f"{path} holds no example")
    return chats


def origin_of(recipe: Recipe, chats: list[Chat]) -> dict[str, object]:
    """What a run starts from. A model in a folder counts by its files, and others by name."""
    origin = asdict(recipe) | {"examples": hashlib.sha256(json.dumps(chats).encode()).hexdigest()}
    if Path(recipe.base).is_dir():
        files = hashlib.sha256()
        for path in sorted(filter(Path.is_file, Path(recipe.base).iterdir())):
            with path.open("rb") as file:
                files.update(hashlib.file_digest(file, "sha256").digest())
        origin["base"] = files.hexdigest()
    return origin


def check_folder(out: Path, origin: dict[str, object]) -> None:
    """Refuses `out` unless it is new, empty, or from a run of the same origin."""
    if not out.exists() or not any(out.iterdir()):
        return
    try:
        earlier = dict(json.loads((out / ORIGIN).read_bytes()))
    except (OSError, TypeError, ValueError):
        raise Refusal(f"{out} holds files that are not from this training") from None
    if changed := [key for key in origin if earlier.get(key) != origin[key]]:
        raise Refusal(
            f"{out} is from a run that differs in {', '.join(changed)}; name a new folder"
        )


def last_checkpoint(folder: Path) -> str | None:
    """The latest whole one. The trainer writes its state last, so a broken one has none."""
    steps = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        try:
            steps[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
        except ValueError:
            continue
    return steps[max(steps)] if steps else None


def train(recipe: Recipe, chats: dict[str, Chat], out: Path, origin: dict[str, object]) -> None:
    # Otherwise TRL reports each run to the hub.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # These take seconds to load, which a refusal should not wait for.
    import torch
    from datasets import Dataset
    from peft import LoraConfig
    from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
    from trl import SFTConfig, SFTTrainer

    tokenizer = AutoTokenizer.from_pretrained(recipe.base)
    if not tokenizer.chat_template:
        raise Refusal(f"{recipe.base} has no chat template; name an instruction-tuned model")
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if torch.cuda.is_available():
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = gpu is None and torch.cpu.get_capabilities().get("avx512_bf16", False)
    dtype = torch.bfloat16 if has_bf16 else torch.float32
    model = AutoModelForCausalLM.from_pretrained(recipe.base, dtype=dtype)
    # Cutting an example to fit would cut off its reply.
    context = getattr(model.config, "max_position_embeddings", sys.maxsize)
    for place, chat in chats.items():
        if (length := len(tokenizer.apply_chat_template(chat, return_dict=False))) > context:
            raise Refusal(
                f"{place}: it has {length} tokens, and the model reads {context}; "
                "export it with a lower `model_window`"
            )

    checkpoints, draft = out / "checkpoints", out / "draft"
    if not (out / ORIGIN).exists():
        out.mkdir(parents=True, exist_ok=True)
        (out / ORIGIN).write_text(json.dumps(origin, indent=2))
    set_seed(0)
    trainer = SFTTrainer(
        model,
        SFTConfig(
            output_dir=str(checkpoints),
            num_train_epochs=recipe.epochs,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=recipe.batch,
            learning_rate=recipe.learning_rate,
            bf16=has_bf16,
            use_cpu=gpu is None,
            activation_checkpointing=gpu is not None,
            max_length=None,
            logging_steps=SAVE_EVERY,
            save_steps=SAVE_EVERY,
            save_total_limit=2,
            report_to="none",
        ),
        # In this form, only the reply counts in the loss.
        train_dataset=Dataset.from_list(
            [{"prompt": chat[:-1], "completion": chat[-1:]} for chat in chats.values()]
        ),
        processing_class=tokenizer,
        peft_config=LoraConfig(
            task_type="CAUSAL_LM",
            target_modules="all-linear",
            r=recipe.rank,
            lora_alpha=2 * recipe.rank,
        ),
    )
    if checkpoint := last_checkpoint(checkpoints):
        print(f"resuming from {checkpoint}", file=sys.stderr)
    trainer.train(resume_from_checkpoint=checkpoint)
    trainer.model.merge_and_unload(safe_merge=True).save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    draft.rename(out / "model")
    shutil.rmtree(checkpoints)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="the file from `squeeze train --chat`")
    parser.add_argument("--base", required=True, help="a folder, or OWNER/NAME on the hub")
    parser.add_argument("--out", required=True, type=Path, help="a new folder")
    for flag, default, about in [
        ("--epochs", 2, "how often each example is seen"),
        ("--batch", 4, "the examples in one step"),
        ("--rank", 16, "the rank of the LoRA matrices"),
        ("--learning-rate", 2e-4, "the highest rate of learning"),
    ]:
        parser.add_argument(flag, type=type(default), default=default, help=f"{about} ({default})")
    given = parser.parse_args()
    recipe = Recipe(given.base, given.epochs, given.batch, given.rank, given.learning_rate)
    if min(recipe.epochs, recipe.batch, recipe.rank) < 1 or not 0 < recipe.learning_rate < 1:
        parser.error("the counts must be 1 or more, and the learning rate between 0 and 1")
    try:
        chats = read_chats(given.examples)
        origin = origin_of(recipe, list(chats.values()))
        check_folder(given.out, origin)
        if not (given.out / "model").exists():
            train(recipe, chats, given.out, origin)
    except (Refusal, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    except ModuleNotFoundError as error:
        parser.exit(2, f"{parser.prog}: {error}; install requirements.txt, beside this script\n")
    except KeyboardInterrupt:
        parser.exit(130, f"\n{parser.prog}: interrupted; the same command resumes\n")
    print(f"the model is in {given.out / 'model'}", file=sys.stderr)


if __name__ == "__main__":
    main()
