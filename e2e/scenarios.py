"""The ways of putting squeeze between an agent and its model. Each returns what it observed."""

from collections.abc import Callable
from dataclasses import dataclass

import task
from agents import Agent, Cline
from model import Model
from sandbox import Sandbox, check


class Inapplicable(Exception):
    """The scenario is about other agents."""


@dataclass(frozen=True)
class Stage:
    """A prepared agent, and the mock at `model_url` that it is not yet pointed at."""

    sandbox: Sandbox
    agent: Agent
    model: Model
    model_url: str

    def complete(self, command: list[str]) -> None:
        """Runs the agent, which must reach the model's answer with its history intact."""
        run = self.sandbox.run(command)
        check(not self.model.refusals, "an earlier result changed between two requests")
        is_done = run.returncode == 0 and task.ANSWER in run.stdout
        check(is_done, f"no answer (exit code {run.returncode}):\n{run.stdout[-2000:]}")

    def check_shrunk(self) -> str:
        """The model must have seen the failure without the noise, and the rest verbatim."""
        check(self.model.results, "the model saw no result")
        tests, *later = self.model.results
        check("[squeeze" in tests and task.NOISE not in tests, f"not shrunk:\n{tests[:600]}")
        check(task.FAILURE in tests, f"the failure is lost:\n{tests}")
        if self.agent.calls_tools:
            check(len(later) == 2, f"{len(later)} results followed the tests, not 2")
            notes, expansion = later
            check(all(it in notes for it in task.NOTES.splitlines()), f"a read changed:\n{notes}")
            check(task.NOISE in expansion, f"the expansion lacks the lines:\n{expansion[:600]}")
        return f"the tests' output arrived in {len(tests)} characters"

    def complete_through_proxy(self, resume: bool = False) -> None:
        with self.sandbox.proxy(self.model_url) as url:
            self.agent.point_at(url)
            self.complete(self.agent.command(resume))


def proxy(stage: Stage) -> str:
    """The task through `squeeze proxy`, which does not take Cline's batches of results apart."""
    if isinstance(stage.agent, Cline):
        raise Inapplicable
    stage.complete_through_proxy()
    return stage.check_shrunk()


def resume(stage: Stage) -> str:
    """The task, resumed through a new proxy, without one, and through one again."""
    proxy(stage)
    stage.complete_through_proxy(resume=True)
    stage.agent.point_at(stage.model_url)
    run = stage.sandbox.run(stage.agent.command(resume=True))
    refusals, stage.model.refusals = stage.model.refusals, 0
    outcome = "went on" if run.returncode == 0 else "stopped with an error"
    stage.complete_through_proxy(resume=True)
    return f"without the proxy, {refusals} of its requests were refused and it {outcome}"


SCENARIOS: dict[str, Callable[[Stage], str]] = {"proxy": proxy, "resume": resume}
